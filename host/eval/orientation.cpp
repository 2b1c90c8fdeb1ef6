// The diagonal usually decides, since nothing is more like a model than itself. But people mask it,
// with 0, a huge number or infinity, to keep a model from finding itself. Then the neighbours
// decide: a model's row resembles that of its nearest neighbour more than that of its farthest.
#include "host/eval/orientation.h"

#include <algorithm>
#include <cmath>

#include "host/eval/benchmark_sets.h"

namespace shapedex {
namespace {

constexpr std::size_t kSampledRows = 32;

// Which values exceed the row's median. Unlike the values, this is not ruled by a few huge ones.
std::vector<bool> upper_half(const std::vector<float>& row) {
  std::vector<float> sorted = row;
  std::erase_if(sorted, [](float value) { return std::isnan(value); });
  std::vector<bool> is_upper(row.size());
  if (sorted.empty()) return is_upper;
  const float median = nth_smallest(sorted, (sorted.size() - 1) / 2);
  for (std::size_t i = 0; i < row.size(); ++i) is_upper[i] = row[i] > median;
  return is_upper;
}

// Sums over the sampled rows.
struct Votes {
  std::size_t rows = 0;
  std::size_t below = 0, above = 0;  // Values on either side of a finite diagonal.
  std::size_t far_above = 0;         // Rows whose diagonal is over twice any other value.
  std::size_t least_is_alike = 0, greatest_is_alike = 0;

  void add(const std::vector<float>& row, std::size_t self, const RowOf& row_of_column) {
    std::size_t least = self == 0 ? 1 : 0;
    std::size_t greatest = least;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (i == self) continue;
      if (row[i] < row[least]) least = i;
      if (row[i] > row[greatest]) greatest = i;
      if (!std::isfinite(row[self])) continue;
      below += row[i] < row[self] ? 1 : 0;
      above += row[i] > row[self] ? 1 : 0;
    }
    ++rows;
    far_above += row[self] > 2 * std::abs(row[greatest]) ? 1 : 0;
    if (!row_of_column) return;
    const std::vector<bool> own = upper_half(row);
    const std::vector<bool> of_least = upper_half(row_of_column(least));
    const std::vector<bool> of_greatest = upper_half(row_of_column(greatest));
    std::ptrdiff_t balance = 0;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (i != self && i != least && i != greatest && of_least[i] != of_greatest[i])
        balance += own[i] == of_least[i] ? 1 : -1;
    }
    least_is_alike += balance > 0 ? 1 : 0;
    greatest_is_alike += balance < 0 ? 1 : 0;
  }

  [[nodiscard]] Orientation result() const {
    if (rows == 0) return Orientation::kUnclear;
    // Chance gives nine in ten of 24 rows about once in 50,000 matrices.
    if (rows >= 24 && 10 * greatest_is_alike >= 9 * rows) return Orientation::kSimilarities;
    const bool neighbours_are_least = 4 * least_is_alike >= 3 * rows;
    if (below > 3 * above) {
      return far_above == rows && neighbours_are_least ? Orientation::kDistances
                                                       : Orientation::kSimilarities;
    }
    return neighbours_are_least ? Orientation::kDistances : Orientation::kUnclear;
  }
};

}  // namespace

Orientation orientation_of(std::span<const std::uint32_t> self_columns, const RowOf& row,
                           const RowOf& row_of_column) {
  std::vector<std::size_t> with_self;
  for (std::size_t i = 0; i < self_columns.size(); ++i) {
    if (self_columns[i] != kNotATarget) with_self.push_back(i);
  }
  Votes votes;
  for (std::size_t i = 0, count = std::min(with_self.size(), kSampledRows); i < count; ++i) {
    const std::size_t chosen = with_self[i * with_self.size() / count];
    if (const std::vector<float> values = row(chosen); values.size() > 1)
      votes.add(values, self_columns[chosen], row_of_column);
  }
  return votes.result();
}

}  // namespace shapedex
