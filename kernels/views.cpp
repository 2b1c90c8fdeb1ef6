#include "kernels/views.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

namespace shapedex::kernels {
namespace {

using Axes = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;
using Eigen::Vector3d;

// With their mirror images, these directions repel each other as evenly as sixteen such axes can.
// No row of pixels runs along an axis, where it would meet a machined edge end on.
Axes view_frame(int view) {
  constexpr double kLong = 0.9116;
  constexpr double kShort = 0.2907;
  const Vector3d directions[] = {
      {kShort, kShort, kLong}, {kLong, kShort, kShort}, {kShort, kLong, kShort}, {1, 1, 1}};
  const Vector3d sideways[] = {{5, 2, -2}, {-2, 5, 2}, {2, -2, 5}, {3, -1, -2}};
  const Vector3d signs[] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
  Axes frame;
  frame.row(2) = directions[view / 4].normalized();
  frame.row(1) = directions[view / 4].cross(sideways[view / 4]).normalized();
  frame.row(0) = frame.row(1).cross(frame.row(2));
  return frame * signs[view % 4].asDiagonal();
}

ViewAxes frames_times(const Axes& inner) {
  static const auto frames = [] {
    std::array<Axes, kViews> all;
    for (int view = 0; view < kViews; ++view) all[view] = view_frame(view);
    return all;
  }();
  ViewAxes axes;
  for (int view = 0; view < kViews; ++view) {
    const Axes frame = frames[view] * inner;
    for (int i = 0; i < 9; ++i) axes.values[i][view] = static_cast<float>(frame.data()[i]);
  }
  return axes;
}

Stretch stretch_along(const Axes& axes, const Moments& moments) {
  // Chosen on half of the Princeton Shape Benchmark's training classes.
  constexpr double kPositionPower = 0.7;
  constexpr double kNormalPower = 0.5;
  constexpr double kThinnest = 0.03;  // Of the radius: a sheet is not blown up into a slab.

  const auto& [mass, x, y, z, xx, xy, xz, yy, yz, zz] = moments;
  const double inverse_weight = mass > 0 ? 1 / mass : 0;
  const Vector3d centre = Vector3d(x, y, z) * inverse_weight;
  Axes second;
  second << xx, xy, xz, xy, yy, yz, xz, yz, zz;
  const Eigen::Array3d variances =
      (axes * (second * inverse_weight - centre * centre.transpose()) * axes.transpose())
          .diagonal()
          .array()
          .max(1e-6);
  const Eigen::Array3d widths = (variances + kThinnest * kThinnest * variances.sum()).sqrt();
  Eigen::Array3d scales = widths.pow(-kPositionPower);
  scales /= std::sqrt((scales.square() * variances).sum());

  using Floats = Eigen::Matrix<float, 3, 3, Eigen::RowMajor>;
  Stretch stretch;
  Eigen::Vector3f::Map(stretch.centre) = centre.cast<float>();
  Floats::Map(stretch.positions) = (scales.matrix().asDiagonal() * axes).cast<float>();
  Floats::Map(stretch.normals) =
      (widths.pow(kNormalPower).matrix().asDiagonal() * axes).cast<float>();
  stretch.inverse_radius = static_cast<float>(1 / std::sqrt(variances.sum()));
  stretch.inverse_weight = static_cast<float>(inverse_weight);
  return stretch;
}

}  // namespace

const ViewAxes& view_axes() {
  static const ViewAxes axes = frames_times(Axes::Identity());
  return axes;
}

Camera camera_for(const MeshView& mesh, const VisibleFrames& frames) {
  // From the surface's spread and not from its farthest point, which one stray triangle can be. In
  // standard deviations along the longest axis: a rod reaches 1.7, a disc 2 and a square 2.4.
  constexpr double kWindow = 2.6;
  constexpr double kProbeReach = 0.8;  // In root-mean-square radii: to the faces of a cube.
  // In mean radii. Only a speck very far away takes the root mean square past this.
  constexpr double kWidestSpread = 1.5;
  const Pose principal = frames.principal();
  const auto [first, second, third] = frames.variances();
  const double spread = std::sqrt(first + second + third);
  const double window = kWindow * std::sqrt(first) * std::min(1.0, kWidestSpread / spread);
  const double pixels_per_radius = (kViewSide / 2.0 - 1) / window;
  Camera camera{
      frames_times(Axes::Map(principal.axes.data()) * (pixels_per_radius / principal.radius)),
      {},
      static_cast<float>(kProbeReach * std::min(spread, kWidestSpread) * pixels_per_radius),
      static_cast<float>(height_noise(mesh, principal))};
  Eigen::Vector3f::Map(camera.centre) = Vector3d::Map(principal.centre.data()).cast<float>();
  return camera;
}

std::array<Stretch, kVisiblePoses> stretches(const Moments& moments, const VisibleFrames& frames) {
  const Rotation along_normals = frames.along_normals();
  return {stretch_along(Axes::Identity(), moments),
          stretch_along(Axes::Map(along_normals.data()), moments)};
}

}  // namespace shapedex::kernels
