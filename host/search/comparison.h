#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "host/descriptor/distance.h"
#include "host/segments/page_budget.h"

namespace shapedex {

/// The models that others are compared with, under one metric, and what is kept of them from one
/// comparison to the next. Copies share that. The encoder and the models must outlive it.
struct Columns {
  /// Throws a UsageError if the metric does not fit the recipe.
  Columns(const Encoder& encoder, const Metric& metric, ModelList models, const Call& call);

  /// Some of the same models, which keep their own copies but share the budget for pages.
  [[nodiscard]] Columns with(const Metric& metric, ModelList some) const;
  [[nodiscard]] Columns part(Range range) const;

  [[nodiscard]] std::size_t size() const { return models.size(); }
  [[nodiscard]] const Metric& metric() const { return distance->metric(); }
  /// About how long one core takes to compare this many rows with all of them.
  [[nodiscard]] double core_seconds(double rows) const {
    return rows * static_cast<double>(size()) * distance->costs().pair_seconds;
  }
  /// The call's device, which is chosen for that work if it has none yet.
  kernels::Backend& backend_for(double rows, Call& call) const {
    return call.backend(core_seconds(rows), distance->costs().gpu_cores);
  }

  const Encoder* encoder;
  Engine engine;
  ModelList models;
  std::shared_ptr<const Distance> distance;
  std::shared_ptr<PageBudget> pages;
};

/// Throws a UsageError unless the two have one recipe.
void require_same_recipe(const Index& a, const Index& b);

std::vector<float> transposed(const std::vector<float>& tile, std::size_t rows,
                              std::size_t columns);

/// For each sorted list, the greatest distance that may still enter its `k` nearest.
std::vector<float> limits_of(std::span<const std::vector<kernels::Hit>> lists, std::size_t k,
                             float radius);
/// Merges in the hits of a tile that starts at this column.
void merge_hits(std::span<std::vector<kernels::Hit>> lists, const kernels::SearchResult& found,
                std::size_t first_column, std::size_t k);

class ShortlistedTiles;

/// Two lists of models under one metric, compared a tile at a time.
class Comparison {
 public:
  /// `work_share` is about how much of the whole matrix's work will be done, for choosing a device.
  Comparison(ModelList rows, const Columns& columns, double work_share, Call& call)
      : Comparison(rows, columns,
                   columns.backend_for(work_share * static_cast<double>(rows.size()), call), call) {
  }
  Comparison(ModelList rows, Columns columns, kernels::Backend& backend, Call& call);
  ~Comparison();

  [[nodiscard]] const ModelList& rows() const { return rows_; }
  [[nodiscard]] const Columns& columns() const { return columns_; }
  [[nodiscard]] bool is_symmetric() const {
    return is_same_list(rows_, columns_.models) && columns_.distance->is_symmetric();
  }
  [[nodiscard]] const kernels::BatchHints& hints() const { return hints_; }

  /// What each of `hints().calls` concurrent tiles may use, and what a model in one costs.
  [[nodiscard]] std::uint64_t tile_memory() const { return tile_memory_; }
  [[nodiscard]] std::uint64_t model_bytes() const { return columns_.distance->costs().model_bytes; }
  /// How many tiles to have under way, so that some are compared while others are put to use.
  [[nodiscard]] std::size_t tiles_at_once() const;
  /// The side of the largest worthwhile square tile, of which so many fit at once.
  [[nodiscard]] std::size_t tile_edge(std::size_t at_once) const;

  /// [row][column]
  [[nodiscard]] std::vector<float> distances(Range rows, Range columns) const;
  /// Merges these columns into each row's `k` nearest within `radius`. Unless it `prunes`, it
  /// takes them from a whole tile.
  void add_nearest(Range rows, Range columns, std::size_t k, float radius, bool prunes,
                   std::span<std::vector<kernels::Hit>> hits, SearchSummary& summary) const;

  /// For a symmetric comparison, each row's nearest with itself, if the distance can use each pair
  /// twice and the device has room.
  [[nodiscard]] std::optional<kernels::SearchResult> all_nearest(std::size_t k, float radius) const;

  /// Calls `work(i)` for each i below `count`, as many at once as the back end likes.
  void overlap(std::size_t count, const std::function<void(std::size_t)>& work) const;

 private:
  [[nodiscard]] Tile tile(Range rows, Range columns) const;
  void fill(Range rows, Range columns, std::span<float> out) const;

  ModelList rows_;
  Columns columns_;
  kernels::Backend* backend_;
  kernels::BatchHints hints_;
  std::uint64_t tile_memory_;
  Call* call_;
  std::unique_ptr<ShortlistedTiles> shortlisted_;
  mutable std::atomic<std::uint64_t> matched_ = 0;
};

}  // namespace shapedex
