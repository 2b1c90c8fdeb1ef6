// A lower bound on Inv-L1 that needs no transforms, for the filter-and-refine search of Körtgen et
// al. 2003, sections 5.1.3 and 5.1.4.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/symmetry.h"

namespace shapedex::kernels {

/// A transform only moves values within an orbit of bins, and no pairing of two orbits' values is
/// closer than that of their sorted lists. Adding up neighbours in those lists shortens them and
/// can only bring them closer still. So the plain L1 of two such keys is at most their Inv-L1.
class BoundKey {
 public:
  explicit BoundKey(const Symmetry& symmetry);

  /// In one pose; 0 for a channel without transforms, which is its own bound.
  [[nodiscard]] std::size_t bins() const { return bins_; }
  /// Pose by pose.
  [[nodiscard]] std::vector<std::uint16_t> of(std::span<const std::uint16_t> descriptor) const;

 private:
  std::vector<std::vector<std::uint16_t>> orbits_;
  std::size_t bins_ = 0;
  std::size_t descriptor_bins_;
};

}  // namespace shapedex::kernels
