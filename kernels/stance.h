// The two frames in which the visible surface is described. Both come from exact integrals over
// the triangles, so neither depends on how a surface was cut up. As in pose.h, back ends only add.
#pragma once

#include <array>
#include <optional>

#include "kernels/mesh_view.h"
#include "kernels/pose.h"

namespace shapedex::kernels {

/// Surface integrals, in a Pose, of xx, yy and zz; then of the upper triangle of q q', where q is
/// xx, yy, zz, xy, xz, yz of the unit normal.
using AxisSums = std::array<double, 3 + 21>;

/// Enough for the teeth of most gears. A part of higher symmetry is round to within a pixel.
inline constexpr int kHarmonicOrders = 64;
/// For m from 1, the real and imaginary parts of (m + 1)(m + 2) / 2 times the surface integral of
/// (x + iy)^m, in a Pose.
using Harmonics = std::array<double, std::size_t{2} * kHarmonicOrders>;

/// One unit axis to a row.
using Rotation = std::array<double, 9>;

class Stance {
 public:
  /// Where all three variances nearly tie, as a cube's do, the normals choose the principal axes.
  Stance(const MeshView& mesh, const Pose& pose, const AxisSums& sums);

  /// Where just two nearly tie, as a gear's do: a pose with the third for its z axis and the mesh
  /// within its unit cylinder. Its harmonics must then be given to `settle`.
  [[nodiscard]] const std::optional<Pose>& spindle() const { return spindle_; }
  /// Turns the tied axes to where the surface reaches out most.
  void settle(const Harmonics& harmonics);

  /// The first frame, whose radius is the root mean square. It has the handedness of the Pose.
  [[nodiscard]] Pose principal() const;
  /// The second frame in the axes of the first: the one that the normals follow most closely.
  [[nodiscard]] Rotation upright() const;

 private:
  Pose pose_;
  AxisSums sums_;
  Rotation turn_;  ///< The first frame in the axes of `pose_`.
  std::optional<Pose> spindle_;
};

/// The greatest distance of a vertex from a pose's centre, or only from its z axis.
double reach(const MeshView& mesh, const Pose& pose, bool from_z_axis);

}  // namespace shapedex::kernels
