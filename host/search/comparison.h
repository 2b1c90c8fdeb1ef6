#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "host/runtime/call.h"
#include "host/search/channels.h"

namespace shapedex {

/// Throws a UsageError unless the two have one recipe.
void require_same_recipe(const Index& a, const Index& b);

/// What `Backend::nearest` would give, from every distance of a tile. There is a limit for each
/// row.
kernels::SearchResult nearest_in(std::span<const float> tile, std::size_t k,
                                 std::span<const float> limits);

std::vector<float> transposed(const std::vector<float>& tile, std::size_t rows,
                              std::size_t columns);

class ShortlistedTiles;

/// Two lists of models under one metric, compared a tile at a time.
class Comparison {
 public:
  /// `work_share` is about how much of the whole matrix's work will be done, for choosing a device.
  Comparison(const Encoder& encoder, const Metric& metric, ModelList rows, ModelList columns,
             double work_share, Call& call);
  ~Comparison();

  [[nodiscard]] std::size_t rows() const { return rows_.size(); }
  [[nodiscard]] std::size_t columns() const { return columns_.size(); }
  [[nodiscard]] bool is_symmetric() const;
  [[nodiscard]] const kernels::BatchHints& batch_hints() const { return batch_hints_; }

  /// What each of `batch_hints().calls` concurrent tiles may use, and what a model in one costs.
  [[nodiscard]] std::uint64_t tile_memory() const { return tile_memory_; }
  [[nodiscard]] std::uint64_t model_bytes() const { return terms_.model_bytes(); }
  /// The side of the largest worthwhile square tile that fits.
  [[nodiscard]] std::size_t tile_edge() const;

  /// [row][column]
  [[nodiscard]] std::vector<float> distances(Range rows, Range columns) const;
  /// Merges these columns into each row's `k` nearest within `radius`.
  void add_nearest(Range rows, Range columns, std::size_t k, float radius,
                   std::span<std::vector<kernels::Hit>> hits, SearchSummary& summary) const;

  /// Calls `work(i)` for each i below `count`, as many at once as the back end likes.
  void overlap(std::size_t count, const std::function<void(std::size_t)>& work) const;

 private:
  [[nodiscard]] Operands operands(std::span<const Term> terms, Range rows, Range columns) const;
  void fill(Range rows, Range columns, std::span<float> out) const;
  void add_contexts(Range rows, Range columns, std::span<float> out) const;
  [[nodiscard]] kernels::SearchResult nearest(Range rows, Range columns, std::size_t k,
                                              std::span<const float> limits) const;
  void finish_tile() const;

  ModelList rows_;
  ModelList columns_;
  MetricTerms terms_;
  kernels::Backend* backend_;
  kernels::BatchHints batch_hints_;
  std::uint64_t tile_memory_;
  Call* call_;
  std::unique_ptr<ShortlistedTiles> shortlisted_;
  mutable std::atomic<std::uint64_t> matched_ = 0;
};

}  // namespace shapedex
