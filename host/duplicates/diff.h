#pragma once

#include <array>
#include <cstdint>

#include "shapedex/diff.h"
#include "shapedex/duplicates.h"

namespace shapedex::duplicates {

/// Under the pair's own transform, on the calling thread, and with coarser outlines than `diff`.
Diff diff_of_pair(const PreparedMesh& a, const PreparedMesh& b, const DuplicatePair& pair,
                  const DuplicateRequest& request);

using Colour = std::array<std::uint8_t, 3>;

/// Grey for 0, blue for added material and orange for removed, the deeper the nearer to `largest`.
Colour colour_of_gap(double gap, double largest);

/// The gap that gets the deepest colour.
inline double colour_range(const Diff& diff) {
  return diff.regions.empty() ? 0 : diff.regions.front().gap;
}

}  // namespace shapedex::duplicates
