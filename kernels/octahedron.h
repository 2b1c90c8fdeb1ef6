// Directional targets and the transforms that leave them in place (Akgül et al. 2009, sections
// 3.3 and 4.2.2).
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace shapedex::kernels {

using Direction = std::array<double, 3>;

constexpr std::size_t direction_count(int level) { return std::size_t{8} << (2 * level); }

/// Barycentres of an octahedron's faces after `level` subdivisions, on the unit sphere. The set is
/// closed under the 48 transforms to the last bit. Each is followed by its seven mirror images,
/// which share its knots while they are still in cache.
std::vector<Direction> octahedral_directions(int level);

/// Towards the 6 faces, 12 edges and 8 corners of a cube. Unlike the octahedron's, they include the
/// axes, which most normals of a made object follow.
inline constexpr std::size_t kCubeDirections = 26;
std::vector<Direction> cube_directions();

/// An axis relabelling with reflections: coordinate i of the image is `sign[i] * v[axis[i]]`.
struct Transform {
  std::array<int, 3> axis;
  std::array<int, 3> sign;

  Direction operator()(const Direction& v) const {
    return {sign[0] * v[axis[0]], sign[1] * v[axis[1]], sign[2] * v[axis[2]]};
  }
};

inline constexpr std::size_t kTransformCount = 48;

/// The paper's PS(3): the identity first, and the 24 rotations before the 24 mirror images.
const std::array<Transform, kTransformCount>& transforms();

}  // namespace shapedex::kernels
