#include "kernels/fixed_point.h"

#include <cmath>
#include <numeric>

namespace shapedex::kernels {

std::vector<double> normalised(std::span<const double> sums) {
  const double total = std::reduce(sums.begin(), sums.end());
  std::vector<double> density(sums.size(), 1 / static_cast<double>(sums.size()));
  if (!(total < kLeastMass)) {  // A NaN is passed on, for checks to find.
    const double inverse = 1 / total;
    for (std::size_t i = 0; i < sums.size(); ++i) density[i] = sums[i] * inverse;
  }
  return density;
}

double density_l1(std::span<const double> sums, std::span<const double> other_sums) {
  const std::vector<double> a = normalised(sums);
  const std::vector<double> b = normalised(other_sums);
  double l1 = 0;
  for (std::size_t i = 0; i < a.size(); ++i) l1 += std::abs(a[i] - b[i]);
  return l1;
}

std::vector<std::uint16_t> rounded(std::span<const double> densities, std::size_t bins) {
  const double scale = fixed_point_scale(bins);
  std::vector<std::uint16_t> stored(densities.size());
  for (std::size_t i = 0; i < densities.size(); ++i) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and lround does not vectorise.
    stored[i] = static_cast<std::uint16_t>(densities[i] * scale + 0.5);
  }
  return stored;
}

std::vector<std::uint16_t> to_fixed_point(std::span<const double> sums) {
  return rounded(normalised(sums), sums.size());
}

}  // namespace shapedex::kernels
