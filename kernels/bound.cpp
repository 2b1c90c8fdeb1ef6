#include "kernels/bound.h"

#include <array>

#include "kernels/octahedron.h"

namespace shapedex::kernels {
namespace {

// Indexes store these keys, so it is part of their format.
constexpr std::size_t kPooled = 4;

std::size_t pools_of(std::size_t orbit) { return (orbit + kPooled - 1) / kPooled; }

}  // namespace

BoundKey::BoundKey(const Symmetry& symmetry) : descriptor_bins_(symmetry.bins) {
  if (symmetry.transforms() == 1) return;
  std::vector<bool> taken(symmetry.bins);
  for (std::size_t bin = 0; bin < symmetry.bins; ++bin) {
    if (taken[bin]) continue;
    std::vector<std::uint16_t>& orbit = orbits_.emplace_back();
    for (std::size_t transform = 0; transform < symmetry.transforms(); ++transform) {
      const std::uint16_t image = symmetry.permutation(transform)[bin];
      if (!taken[image]) orbit.push_back(image);
      taken[image] = true;
    }
    bins_ += pools_of(orbit.size());
  }
}

std::vector<std::uint16_t> BoundKey::of(std::span<const std::uint16_t> descriptor) const {
  std::vector<std::uint16_t> key(descriptor.size() / descriptor_bins_ * bins_);
  std::uint16_t* pools = key.data();
  for (; !descriptor.empty(); descriptor = descriptor.subspan(descriptor_bins_)) {
    for (const auto& orbit : orbits_) {
      // Counting the smaller values vectorises and has no branch to mispredict, unlike a sort. The
      // low bits make equal values differ.
      std::array<std::int32_t, kTransformCount> values;
      const auto size = static_cast<std::int32_t>(orbit.size());
      for (std::int32_t i = 0; i < size; ++i) values[i] = descriptor[orbit[i]] << 8 | i;
      for (std::int32_t i = 0; i < size; ++i) {
        std::int32_t rank = 0;
        for (std::int32_t j = 0; j < size; ++j) rank += values[j] < values[i] ? 1 : 0;
        pools[rank / kPooled] += values[i] >> 8;
      }
      pools += pools_of(orbit.size());
    }
  }
  return key;
}

}  // namespace shapedex::kernels
