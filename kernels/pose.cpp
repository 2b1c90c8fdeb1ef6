#include "kernels/pose.h"

#include <Eigen/Eigenvalues>

namespace shapedex::kernels {
namespace {

using Axes = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;

// Well above what float32 coordinates add to a moment (1e-7), so that rounding never decides.
constexpr double kTie = 1e-5;

// The unit vector, within the span of `basis`, that lies nearest to one of the file's own axes.
Eigen::Vector3d nearest_file_axis(const Eigen::MatrixX3d& basis) {
  const Eigen::Matrix3d projector = basis.transpose() * basis;
  const double best = projector.diagonal().maxCoeff();
  Eigen::Index axis = 0;
  while (projector(axis, axis) < best - kTie) ++axis;
  return projector.col(axis).normalized();
}

// Equal variances leave their axes free to turn, and any axis is free to flip. Following the
// file's axes keeps the choice independent of the order in which the moments were summed.
Axes break_ties(const Axes& axes, const Eigen::Vector3d& variances) {
  const double tolerance = kTie * variances[0];
  const bool first_pair_tied = variances[0] - variances[1] <= tolerance;
  const bool last_pair_tied = variances[1] - variances[2] <= kTie * variances[1];
  if (first_pair_tied && last_pair_tied) return Axes::Identity();

  Axes settled;
  for (int row = 0; row < 3; ++row) settled.row(row) = nearest_file_axis(axes.row(row));
  if (first_pair_tied) {
    settled.row(0) = nearest_file_axis(axes.topRows(2));
    settled.row(1) = settled.row(2).cross(settled.row(0));
  } else if (last_pair_tied) {
    settled.row(1) = nearest_file_axis(axes.bottomRows(2));
    settled.row(2) = settled.row(0).cross(settled.row(1));
  }
  return settled;
}

}  // namespace

Pose principal_pose(const Moments& moments) {
  const auto& [area, x, y, z, xx, xy, xz, yy, yz, zz] = moments;
  const Eigen::Vector3d centre = Eigen::Vector3d(x, y, z) / area;
  Eigen::Matrix3d second;
  second << xx, xy, xz, xy, yy, yz, xz, yz, zz;
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver(second / area -
                                                              centre * centre.transpose());
  Pose pose;
  pose.area = area;
  Eigen::Vector3d::Map(pose.centre.data()) = centre;
  Axes::Map(pose.axes.data()) = break_ties(solver.eigenvectors().rowwise().reverse().transpose(),
                                           solver.eigenvalues().reverse());
  return pose;
}

Pose signed_pose(Pose principal, const Extents& extents) {
  principal.radius = extents[0] / principal.area;
  const double noise = kTie * principal.area * principal.radius * principal.radius;
  for (int row = 0; row < 3; ++row) {
    if (extents[1 + row] < -noise) Axes::Map(principal.axes.data()).row(row) *= -1;
  }
  return principal;
}

double height_noise(const MeshView& mesh, const Pose& pose) {
  // Copies of a model keep the noise of the coarsest format that it ever passed through, which
  // six-digit text puts at this floor.
  constexpr double kFloorInRadii = 3e-6;
  return std::fmax(mesh.rounding, kFloorInRadii * pose.radius);
}

}  // namespace shapedex::kernels
