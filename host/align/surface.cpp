#include "host/align/surface.h"

#include <algorithm>
#include <numbers>

#include "kernels/contexts/sampling.h"

namespace shapedex::align {

// Along the principal axes, boxes fit the faces of most parts far more tightly.
Surface::Surface(const PreparedMesh& mesh)
    : area_(mesh.info.area),
      frame_(principal_frame(mesh)),
      precision_(mesh, frame_),
      placement_{frame_.axes.transpose(), mesh.unit, Vector(mesh.origin.data())},
      tree_(rotated(mesh.vertices, frame_.axes), mesh.faces) {
  find_samples();
  find_extremes();
}

Vector Surface::vertex(std::size_t number) const {
  return placement_(vector_of(tree_.mesh().vertices[number]));
}

std::array<Vector, 3> Surface::corners(std::uint32_t face) const {
  const auto [a, b, c] = tree_.mesh().faces[face];
  return {vertex(a), vertex(b), vertex(c)};
}

Surface::Nearest Surface::nearest(const Vector& point, std::uint32_t hint, double enough,
                                  double reach) const {
  const FaceTree::Foot foot =
      tree_.nearest(in_tree(point), hint, enough / placement_.scale, reach / placement_.scale);
  return {placement_(vector_of(foot.point)), placement_.scale * std::sqrt(foot.squared_distance),
          foot.face};
}

Vec3 Surface::in_tree(const Vector& point) const {
  return vec3_of(frame_.axes * (point - placement_.translation) / placement_.scale);
}

void Surface::find_samples() {
  // They come in the tree's order, so taking them in bit-reversed order spreads each prefix.
  const auto points = kernels::contexts::sample_by_area(tree_.mesh(), kSamples, 1);
  std::vector<std::size_t> order{0};
  for (std::size_t step = kSamples / 2; step > 0; step /= 2) {
    for (std::size_t i = 0, known = order.size(); i < known; ++i) order.push_back(order[i] + step);
  }
  for (const std::size_t i : order) samples_.push_back(placement_(vector_of(points[i])));
}

void Surface::find_extremes() {
  // Diagonals, because along an axis a whole side of a box is equally far out.
  const Eigen::Matrix<double, 4, 3> diagonals{{1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {1, -1, -1}};
  const Eigen::Matrix<double, 4, 3> directions = diagonals * axes();
  std::array<double, 8> reach{};
  for (std::size_t i = 0; i < vertex_count(); ++i) {
    const Vector point = vertex(i);
    const Eigen::Vector4d along = directions * (point - centre());
    for (int k = 0; k < 4; ++k) {
      const int side = along[k] < 0 ? k + 4 : k;
      if (std::abs(along[k]) <= reach[side]) continue;
      reach[side] = std::abs(along[k]);
      extreme_vertices_[side] = i;
    }
  }
  for (const std::uint32_t number : extreme_vertices_) extremes_.push_back(vertex(number));
}

// The nearest face may be a flat one that ends on a chord, and then the chord's allowance counts.
double Surface::allowance_for(const Vector& point, double own, const Nearest& nearest) const {
  const Allowance& all = allowance();
  const double scale = placement_.scale;
  double most = all.at({in_tree(nearest.point), 0, nearest.face});
  if (nearest.distance <= own + scale * most) return scale * most;
  const auto explains = [&](const FaceTree::Foot& foot) {
    if (std::sqrt(foot.squared_distance) > own / scale + all.at(foot)) return false;
    most = all.at(foot);
    return true;
  };
  tree_.any_near(in_tree(point), all.margins(), own / scale, std::ref(explains));
  return scale * most;
}

const Surface::EdgeAnalysis& Surface::analysis() const {
  if (!is_analysed_.load(std::memory_order_acquire)) {
    const std::lock_guard lock(mutex_);
    if (!is_analysed_) analyse_edges();
    is_analysed_ = true;
  }
  return analysis_;
}

void Surface::analyse_edges() const {
  constexpr std::ptrdiff_t kMostRidges = 4096;
  analysis_ = {};  // An earlier try may have been interrupted.
  std::vector<Edge> edges = edges_of(tree_.mesh());
  const Allowance& all = analysis_.allowance.emplace(tree_, edges, precision_, placement_.rotation);

  edges = ridges_of(tree_.mesh(), std::move(edges), all.rounding());
  const auto end = edges.begin() + std::min(kMostRidges, std::ssize(edges));
  std::ranges::nth_element(edges, end, std::greater(), &Edge::length);
  analysis_.ridges.assign(edges.begin(), end);
  std::ranges::sort(analysis_.ridges, std::greater(), &Edge::length);

  for (const Vector& point : samples_) {
    const std::uint32_t face = nearest(point, 0, least_allowance() / 8).face;
    analysis_.samples.push_back({point, placement_.scale * all.of_face(face)});
  }
  const auto add_corner = [&](std::uint32_t number) {
    analysis_.details.push_back({vertex(number), placement_.scale * all.of_vertex(number)});
  };
  std::ranges::for_each(extreme_vertices_, add_corner);
  std::vector<std::uint32_t> corners;
  for (std::uint32_t number = 0; number < vertex_count(); ++number) {
    if (all.is_corner(number)) corners.push_back(number);
  }
  // Corners alone would miss a new hole, since they lie on the old plate. Its walls do not.
  for (std::size_t i = 0; i < std::min(kSamples / 2, face_count()); ++i) {
    const double place = std::fmod(i * std::numbers::phi, 1);
    if (i < corners.size()) add_corner(corners[place * corners.size()]);
    const auto face = static_cast<std::uint32_t>(place * face_count());
    const auto [a, b, c] = this->corners(face);
    analysis_.details.push_back({(a + b + c) / 3, placement_.scale * all.of_face(face)});
  }
}

}  // namespace shapedex::align
