// How a mesh bends from face to face. Winding plays no part, since files often get it wrong.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "host/align/vectors.h"

namespace shapedex::align {

/// In radians. An edge that bends by less is blunt, and may stand for a curve. Exporters go up to
/// about 30 degrees, and designers' chamfers begin at 45.
inline constexpr float kSharpAngle = 0.7F;

/// Between exactly two faces. A face that is given twice counts once.
struct Edge {
  std::uint32_t from, to;
  std::array<std::uint32_t, 2> faces;
  float length;
  /// Twice the sine of half the angle between the normals: that angle, up to 2% at `kSharpAngle`.
  float angle;
  float least_height;  ///< Of the two faces, over this edge.

  /// Whether moving vertices by this much could have made its angle.
  [[nodiscard]] bool is_bent_only_by(double rounding) const {
    return angle * least_height <= 4 * rounding;
  }
};

std::vector<Edge> edges_of(const kernels::MeshView& mesh);

/// Ridges are the edges that are bent by more than rounding, and creases are the sharp ridges.
/// Those that continue each other are joined, so a
/// ridge keeps its length when faces are subdivided.
std::vector<Edge> ridges_of(const kernels::MeshView& mesh, std::vector<Edge> edges,
                            double rounding);

}  // namespace shapedex::align
