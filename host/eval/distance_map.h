#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "host/eval/benchmark_sets.h"

namespace shapedex {

/// Pools rows of distances into a DistanceMap. Each row of cells shows one query, so the result
/// does not depend on the order in which rows come.
class DistanceMapBuilder {
 public:
  DistanceMapBuilder(const BenchmarkSets& sets, std::span<const std::uint32_t> queries,
                     std::size_t most_side)
      : cell_of_row_(queries.size(), kNotShown), cell_of_column_(sets.targets.size()) {
    const auto rows = by_class(sets.queries.labels, queries, map_.row_classes);
    const auto columns =
        by_class(sets.targets.labels, first_numbers(sets.targets.size()), map_.column_classes);
    map_.rows = std::min(most_side, rows.size());
    map_.columns = std::min(most_side, columns.size());
    map_.cells.resize(map_.rows * map_.columns);
    for (std::size_t cell = 0; cell < map_.rows; ++cell)
      cell_of_row_[rows[cell * rows.size() / map_.rows]] = cell;
    for (std::size_t i = 0; i < columns.size(); ++i)
      cell_of_column_[columns[i]] = i * map_.columns / columns.size();
  }

  /// Different rows may be added at once.
  void add(std::size_t row, std::span<const float> distances) {
    if (cell_of_row_[row] == kNotShown) return;
    std::vector<double> sums(map_.columns);
    std::vector<double> counts(map_.columns);
    for (std::size_t i = 0; i < distances.size(); ++i) {
      if (!std::isfinite(distances[i])) continue;
      sums[cell_of_column_[i]] += distances[i];
      ++counts[cell_of_column_[i]];
    }
    for (std::size_t cell = 0; cell < map_.columns; ++cell) {
      map_.cells[cell_of_row_[row] * map_.columns + cell] =
          counts[cell] > 0 ? static_cast<float>(sums[cell] / counts[cell])
                           : std::numeric_limits<float>::infinity();
    }
  }

  DistanceMap take() { return std::move(map_); }

 private:
  static constexpr std::uint32_t kNotShown = UINT32_MAX;

  // Positions in `models`, class by class and with distractors last. Each class adds a band.
  static std::vector<std::uint32_t> by_class(const Labels& labels,
                                             std::span<const std::uint32_t> models,
                                             std::vector<DistanceMap::Band>& bands) {
    const auto class_at = [&](std::uint32_t i) {
      return static_cast<std::uint32_t>(labels.classes[models[i]]);
    };
    std::vector<std::uint32_t> order = first_numbers(models.size());
    std::ranges::stable_sort(order, {}, class_at);
    for (std::size_t i = 0; i < order.size(); ++i) {
      const std::uint32_t own = class_at(order[i]);
      if (i == 0 || own != class_at(order[i - 1]))
        bands.push_back({own < labels.class_names.size() ? labels.class_names[own] : "", 0});
      ++bands.back().models;
    }
    return order;
  }

  DistanceMap map_;
  std::vector<std::uint32_t> cell_of_row_;  // kNotShown for most rows of a long list.
  std::vector<std::uint32_t> cell_of_column_;
};

}  // namespace shapedex
