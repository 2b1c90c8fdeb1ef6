// Distances between models. From one index they are the same on every device, to the last bit.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "shapedex/index.h"
#include "shapedex/mesh.h"

namespace shapedex {

/// The models that are worth matching with a query by shape contexts. A search finds no others. In
/// a matrix, and for scores, they come behind, in the order of the distance that left them out.
struct Shortlist {
  /// The larger of the two holds.
  std::size_t models = 0;
  double share = 0;
  /// Channels, or "representatives". None for all of the recipe's channels.
  std::vector<std::string> by{};
};

/// The sum of the distance between compact codes, the weighted L1 of other channels, and the cost
/// of shape contexts.
struct Metric {
  std::vector<std::string> channels;  ///< "contexts" is one too. None for the recipe's choice.
  bool invariant = true;              ///< Takes the best of 48 transforms, as Inv-L1 does.
  /// Takes only the 24 rotations, so that a left and a right bracket differ.
  bool distinguish_mirrors = false;
  /// Added for each doubling between two models' mean radii, in metres.
  double size_weight = 0;
  /// For the sizes of files that declare no unit, here and in a Filter.
  double assumed_metres_per_unit = 0.001;
  /// Shrinks a query's distance to each model that diffusion reaches from it on the searched
  /// collection's neighbour graph. Such distances are not symmetric.
  bool rerank = false;
  /// For shape contexts; by default as in the recipe.
  std::optional<Matching> matching{};
  std::optional<Shortlist> shortlist{};
};

/// Which models a search may find. The others are left out of its lists, which are as long as ever
/// and keep their distances. Sizes are those of oriented boxes, side by side from the longest.
struct Filter {
  /// Folders or files, each as a path or as the start of a name. None for the whole index.
  std::vector<std::string> under{};
  std::vector<std::string> exclude{};  ///< As in IndexRequest.
  /// The share of each of the query's sides by which a model's may differ.
  std::optional<double> size_within{};
  std::optional<std::array<double, 3>> fits{};  ///< In millimetres, in any order.

  bool operator==(const Filter&) const = default;
};

/// The `k` nearest models that are no farther than `radius`. Ties rank by name, whole files before
/// parts. The parts of the query's own file are never among them.
struct Search {
  std::size_t k = 10;
  float radius = std::numeric_limits<float>::infinity();
  Metric metric;
  /// Compares only models that are likely to be near, and may miss a few neighbours. A note gives
  /// the recall on a sample. Its set-up repays only many queries.
  bool approximate = false;
  Filter filter{};
  /// Lists only the first of models that are exact copies. `Searcher::copies_of` gives the rest.
  bool fold_copies = false;
};

struct Neighbor {
  float distance;
  std::uint32_t model;
};

/// Gets each query's neighbours, nearest first, in the order of the queries.
using NeighborSink = std::function<void(std::size_t query, std::span<const Neighbor>)>;

struct SearchSummary {
  std::uint64_t pairs = 0;
  std::uint64_t refined = 0;  ///< Pairs that a lower bound did not rule out.
};

SearchSummary query(const Index& index, std::span<const Mesh> meshes, const Search& search,
                    const NeighborSink& sink, const Options& options = {});

/// Every model and part of `index` as a query, among the others of `index` or all of `against`.
SearchSummary neighbors(const Index& index, const std::optional<Index>& against,
                        const Search& search, const NeighborSink& sink,
                        const Options& options = {});

struct MatrixRequest {
  std::optional<Index> against;  ///< The columns; by default the same as the rows.
  std::filesystem::path labels;  ///< If given, the rows are this file's models, in its order.
  Metric metric;
};

/// Writes float32 as .npy, .matrix or .csv, and the names beside it in FILE.rows.txt and
/// FILE.columns.txt. With `against`, FILE.selves.txt has the column that is each row's own file.
/// The same call resumes one that was interrupted. Replaces only files that are as an earlier call
/// wrote them, which FILE.shapedex-files records.
void write_matrix(const Index& index, const MatrixRequest& request,
                  const std::filesystem::path& file, const Options& options = {});

}  // namespace shapedex
