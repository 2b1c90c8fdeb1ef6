#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "host/descriptor/encoder.h"
#include "host/descriptor/histogram.h"
#include "host/store/snapshot.h"
#include "shapedex/search.h"
#include "tests/support/scratch_folder.h"

namespace shapedex::testing {

const Encoder& paper();

inline const Histogram& histogram(const Encoder& encoder, std::size_t channel) {
  return dynamic_cast<const Histogram&>(encoder.channel(channel));
}

/// Few bins, so that emulated kernels get through many models; one channel has no transforms.
Recipe small_recipe();
/// Likewise, with every feature of the visible surface. Its last channel is the interior.
Recipe small_visible_recipe();

/// A scratch folder with generated meshes in its folder "models".
class Collection : public ScratchFolder {
 public:
  Collection(std::size_t models, std::size_t triangles, std::uint64_t seed = 1);

  [[nodiscard]] std::filesystem::path meshes() const { return path() / "models"; }
  /// Makes or updates "db.idx" on the CPU.
  Index index(const Recipe& recipe = Recipe::standard()) const;
};

/// Each model's name and all that is stored for it.
std::map<std::string, Record> contents(const std::filesystem::path& index);

using Ranking = std::vector<std::vector<std::pair<float, std::uint32_t>>>;

Ranking all_neighbors(const Index& index, const Search& search, const Options& options = {},
                      const std::optional<Index>& against = std::nullopt);

/// What sorting each row of a matrix gives.
Ranking ranking_of(std::span<const float> matrix, std::size_t rows, const Search& search,
                   bool skip_self);

/// The values of a .matrix file.
std::vector<float> read_floats(const std::filesystem::path& file);

/// Waits until files written so far are old enough for their times to be trusted.
void let_files_settle();

}  // namespace shapedex::testing
