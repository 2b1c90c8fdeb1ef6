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

/// Enough for the teeth of most gears. Beyond that, the outermost vertices choose.
inline constexpr int kHarmonicOrders = 64;
/// For m from 1, the real and imaginary parts of (m + 1)(m + 2) / 2 times the surface integral of
/// (x + iy)^m, in a Pose.
using Harmonics = std::array<double, std::size_t{2} * kHarmonicOrders>;

/// One unit axis to a row.
using Rotation = std::array<double, 9>;

/// Variances that nearly tie leave principal axes undefined. Where all three do, as a cube's, the
/// normals choose or else the farthest vertex. What is left open is a turn about one axis.
class VisibleFrames {
 public:
  /// The mesh must outlive this.
  VisibleFrames(const MeshView& mesh, const Pose& pose, const AxisSums& sums);

  /// If a turn is left open: a pose with that axis for z, and the mesh within its unit cylinder.
  /// Its harmonics must then be given to `break_tie`.
  [[nodiscard]] const std::optional<Pose>& axial_pose() const { return axial_pose_; }
  void break_tie(const Harmonics& harmonics);

  /// The first frame. It has the handedness of the Pose, and its centre and mean radius.
  [[nodiscard]] Pose principal() const;
  /// The second frame in the axes of the first: the one that the normals follow most closely.
  [[nodiscard]] Rotation along_normals() const;
  /// Falling, in squared mean radii.
  [[nodiscard]] std::array<double, 3> variances() const;

 private:
  MeshView mesh_;
  Pose pose_;
  AxisSums sums_;
  Rotation turn_;  ///< The first frame in the axes of `pose_`.
  std::optional<Pose> axial_pose_;
  bool may_only_swap_ = false;  ///< The open turn is none or a quarter.
};

}  // namespace shapedex::kernels
