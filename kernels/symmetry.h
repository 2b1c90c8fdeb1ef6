// The permutation property (Akgül et al. 2009, section 4.2.2).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/grid.h"

namespace shapedex::kernels {

/// How a group of transforms moves the bins of a channel. The first transform is the identity.
struct Symmetry {
  std::size_t bins = 0;
  std::vector<std::uint16_t> table;  ///< [transform][bin]: where that bin's target goes.
  /// A descriptor is this many vectors of `bins`, end to end. Each meets the same pose of another
  /// model, and the closest counts. At most kVisiblePoses.
  std::size_t poses = 1;

  static Symmetry identity(std::size_t bins, std::size_t poses = 1);

  [[nodiscard]] std::size_t transforms() const { return table.size() / bins; }
  [[nodiscard]] std::span<const std::uint16_t> permutation(std::size_t transform) const {
    return std::span(table).subspan(transform * bins, bins);
  }
  /// The table for descriptors padded to `width` bins. The padding stays where it is.
  [[nodiscard]] std::vector<std::uint16_t> padded_table(std::size_t width) const;
};

/// The action of the first 1, 24 or 48 of `transforms()`. A grid of scalars gets the identity only.
Symmetry grid_symmetry(const Grid& grid, std::size_t transform_count);

}  // namespace shapedex::kernels
