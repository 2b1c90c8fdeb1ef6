#include "kernels/context_backend.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace shapedex::kernels::contexts {
namespace {

float signed_square_cosine(double half_turns) {
  const double cosine = std::sin(std::numbers::pi * (0.5 - half_turns));  // Exactly 0 at a half.
  return static_cast<float>(cosine * std::abs(cosine));
}

}  // namespace

Bins make_bins(unsigned shells, double log_base, double reach, unsigned bands, unsigned sectors,
               Frame frame) {
  Bins bins{shells, bands, sectors, frame, {}, {}, {}};
  std::vector<double> ends{1};  // As geometric sums, which need no special case at a base of 1.
  while (ends.size() < shells) ends.push_back(ends.back() * log_base + 1);
  for (unsigned i = 0; i + 1 < shells; ++i) {
    const double radius = reach * ends[i] / ends.back();
    bins.squared_radii[i] = static_cast<float>(radius * radius);
  }
  for (unsigned i = 0; i + 1 < bands; ++i) {
    bins.band_cosines[i] = signed_square_cosine((i + 1.0) / bands);
  }
  for (unsigned i = 0; i < sectors / 2; ++i) {
    bins.sector_cosines[i] = signed_square_cosine((2 * i + 1.0) / sectors);
  }
  return bins;
}

float distance_of(const Matcher& matcher, Totals totals, unsigned rows, unsigned columns) {
  const auto mean = [](double total, unsigned count) { return total / count / kFullCost; };
  if (matcher.matching == Matching::kSoft) {
    return static_cast<float>((mean(totals.rows, rows) + mean(totals.columns, columns)) / 2);
  }
  const bool is_hard = matcher.matching == Matching::kHard;
  return static_cast<float>(
      mean(totals.rows, is_hard ? std::min(rows, columns) : matcher.rows_used(rows)));
}

Assignment without_dummies(const CostMatrix& matrix, std::span<const std::int32_t> column_of_row,
                           std::int32_t outlier_cost) {
  Assignment result{std::vector<std::int32_t>(matrix.rows, Assignment::kDummy), 0};
  for (unsigned row = 0; row < matrix.rows; ++row) {
    const std::int32_t column = column_of_row[row];
    if (column >= static_cast<std::int32_t>(matrix.columns)) continue;
    const std::int32_t cost = matrix.costs[row * matrix.columns + column];
    result.total += std::min(cost, outlier_cost);
    if (cost <= outlier_cost) result.columns[row] = column;
  }
  return result;
}

}  // namespace shapedex::kernels::contexts
