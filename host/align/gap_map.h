// A surface cut into the pieces that coincide with another surface and those that do not.
#pragma once

#include <cstdint>
#include <vector>

#include "host/align/directed_overlay.h"

namespace shapedex::align {

/// Points and lengths are in the target's coordinates.
struct GapMap {
  /// A convex piece that has changed. It has vertices of its own, and its faces are a fan.
  struct Piece {
    std::uint32_t first_vertex, corners;
    /// Whether the source has material here that the target lacks. Where they are not closed,
    /// whether this is the source's surface.
    bool is_added;
    double area;
    double gap;
    double allowance;
    Vector nearest;  ///< On the other surface, from its middle.
  };

  std::vector<Vector> vertices;
  /// By vertex: 0 where the surfaces coincide, and negative where material was removed.
  std::vector<float> gaps;
  std::vector<kernels::Face> faces;
  std::vector<Piece> pieces;
};

/// Of the source, or else of the target. No change is missed however small it is, and outlines are
/// followed to about `resolution`.
GapMap map_gaps(const Surface& target, const Surface& source, const Similarity& transform,
                bool of_source, double resolution);

}  // namespace shapedex::align
