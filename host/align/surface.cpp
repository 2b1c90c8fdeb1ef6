#include "host/align/surface.h"

#include "kernels/contexts/sampling.h"
#include "kernels/pose.h"

namespace shapedex::align {

Surface::Surface(const PreparedMesh& mesh)
    : tree_(mesh.view()), origin_(mesh.origin.data()), unit_(mesh.unit) {
  find_axes();
  find_samples();
  find_extremes();
}

Vector Surface::vertex(std::size_t number) const {
  const auto [x, y, z] = tree_.mesh().vertices[number];
  return in_file(FaceTree::Vec3{x, y, z});
}

std::array<Vector, 3> Surface::corners(std::uint32_t face) const {
  const auto [a, b, c] = tree_.mesh().faces[face];
  return {vertex(a), vertex(b), vertex(c)};
}

Surface::Nearest Surface::nearest(const Vector& point, std::uint32_t hint, double enough) const {
  return in_file(tree_.nearest(in_tree(point), hint, enough / unit_));
}

Surface::Nearest Surface::nearest_on_face(const Vector& point, std::uint32_t face) const {
  return in_file(tree_.nearest_on_face(in_tree(point), face));
}

Vector Surface::in_file(const FaceTree::Vec3& point) const {
  return origin_ + unit_ * Vector(point.x, point.y, point.z);
}

Surface::Nearest Surface::in_file(const FaceTree::Foot& foot) const {
  return {in_file(foot.point), unit_ * std::sqrt(foot.squared_distance), foot.face};
}

FaceTree::Vec3 Surface::in_tree(const Vector& point) const {
  const Vector inside = (point - origin_) / unit_;
  return {inside.x(), inside.y(), inside.z()};
}

void Surface::find_axes() {
  const kernels::MeshView mesh = tree_.mesh();
  kernels::Moments moments{};
  for (const kernels::Face face : mesh.faces) {
    add_moments(kernels::math::triangle_at<double>(mesh.vertices.data(), face), moments.data());
  }
  const kernels::Pose pose = kernels::principal_pose(moments);
  const Vector centre(pose.centre.data());
  centre_ = origin_ + unit_ * centre;
  axes_ = Matrix(pose.axes.data()).transpose();

  const auto& [area, x, y, z, xx, xy, xz, yy, yz, zz] = moments;
  const Matrix second{{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}};
  const Matrix covariance = second / area - centre * centre.transpose();
  variances_ = unit_ * unit_ * (axes_ * covariance * axes_.transpose()).diagonal().cwiseMax(0);
}

void Surface::find_samples() {
  // They come in the tree's order, so taking them in bit-reversed order spreads each prefix.
  const auto points = kernels::contexts::sample_by_area(tree_.mesh(), kSamples, 1);
  std::vector<std::size_t> order{0};
  for (std::size_t step = kSamples / 2; step > 0; step /= 2) {
    for (std::size_t i = 0, known = order.size(); i < known; ++i) order.push_back(order[i] + step);
  }
  for (const std::size_t i : order) {
    samples_.push_back(in_file(FaceTree::Vec3{points[i].x, points[i].y, points[i].z}));
  }
}

void Surface::find_extremes() {
  // Diagonals, because along an axis a whole side of a box is equally far out.
  const Eigen::Matrix<double, 4, 3> diagonals{{1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {1, -1, -1}};
  const Eigen::Matrix<double, 4, 3> directions = diagonals * axes_;
  std::array<double, 8> reach{};
  extremes_.assign(reach.size(), vertex(0));
  for (std::size_t i = 0; i < vertex_count(); ++i) {
    const Vector point = vertex(i);
    const Eigen::Vector4d along = directions * (point - centre_);
    for (int k = 0; k < 4; ++k) {
      const int side = along[k] < 0 ? k + 4 : k;
      if (std::abs(along[k]) <= reach[side]) continue;
      reach[side] = std::abs(along[k]);
      extremes_[side] = point;
    }
  }
}

}  // namespace shapedex::align
