// A diff's surfaces as coloured triangles, for files and pages.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "shapedex/diff.h"

namespace shapedex::duplicates {

using Colour = std::array<std::uint8_t, 3>;

/// Grey for 0, blue for added material and orange for removed, the deeper the nearer to `largest`.
Colour colour_of_gap(double gap, double largest);

/// The gap that gets the deepest colour.
inline double colour_range(const Diff& diff) {
  return diff.regions.empty() ? 0 : diff.regions.front().gap;
}

struct ColouredMesh {
  /// Adds a surface's changed triangles, or else the others.
  void add(const Diff& diff, const DiffSurface& surface, bool changed);
  /// Each vertex less `origin`, times `scale`.
  [[nodiscard]] std::vector<std::array<float, 3>> narrowed(const std::array<double, 3>& origin,
                                                           double scale) const;

  std::vector<std::array<double, 3>> vertices;
  std::vector<Colour> colours;
  std::vector<std::array<std::uint32_t, 3>> triangles;
};

}  // namespace shapedex::duplicates
