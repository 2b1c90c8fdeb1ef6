// Where two surfaces differ: the pieces that do not coincide, and the regions that those form.
#pragma once

#include <cstdint>
#include <span>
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

/// A connected patch of change, on either surface or both.
struct Region {
  Eigen::AlignedBox3d box;
  double gap = 0;
  double area = 0;
  bool is_added = false;
};

/// Pieces are of one region if they are changed the same way and touch, or face each other across
/// the gap. `resolution` is the maps'.
std::vector<Region> regions_of(std::span<const GapMap> maps, double resolution);

}  // namespace shapedex::align
