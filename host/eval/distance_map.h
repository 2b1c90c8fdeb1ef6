#pragma once

#include <span>
#include <vector>

#include "host/eval/benchmark_sets.h"

namespace shapedex {

/// Pools rows of distances into a DistanceMap. Each row of cells shows one query, so the result
/// does not depend on the order in which rows come.
class DistanceMapBuilder {
 public:
  DistanceMapBuilder(const BenchmarkSets& sets, std::span<const std::uint32_t> queries,
                     std::size_t most_side);

  /// Different rows may be added at once.
  void add(std::size_t row, std::span<const float> distances);
  DistanceMap take() { return std::move(map_); }

 private:
  DistanceMap map_;
  std::vector<std::uint32_t> cell_of_row_;  // kNotShown for most rows of a long list.
  std::vector<std::uint32_t> cell_of_column_;
};

}  // namespace shapedex
