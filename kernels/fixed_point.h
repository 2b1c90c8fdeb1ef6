// Descriptors in 16 bits. One sums to at most 65,535, so that the sum of min(a, b) fits a 16-bit
// lane, and L1(a, b) = sum(a) + sum(b) - 2 sum(min(a, b)) is exact on every device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace shapedex::kernels {

/// Beyond this, a bin's mean share of 65,535 is too coarse to be worth storing.
inline constexpr std::size_t kMaxBins = 16384;

/// What a density of 1 is stored as. It leaves room for every bin to round up.
constexpr double fixed_point_scale(std::size_t bins) {
  const std::size_t most_rounding = (bins + 1) / 2;
  return static_cast<double>(65535 - most_rounding);
}

/// Below this total, float32 sums have lost their terms to underflow and back ends would disagree.
inline constexpr double kLeastMass = 1e-20;

/// Scales Gaussian sums to sum 1. A surface that comes near no target gets a uniform density.
std::vector<double> normalised(std::span<const double> sums);

/// The L1 distance of the two densities.
double density_l1(std::span<const double> sums, std::span<const double> other_sums);

/// Of densities of `bins` bins each, end to end.
std::vector<std::uint16_t> rounded(std::span<const double> densities, std::size_t bins);

/// Normalises and rounds one.
std::vector<std::uint16_t> to_fixed_point(std::span<const double> sums);

}  // namespace shapedex::kernels
