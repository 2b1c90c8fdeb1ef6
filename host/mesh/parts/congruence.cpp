// Two vertices and the mean of all fix a turn. Each pair of the other mesh that has the same
// distances is tried, and the turn is checked on every vertex.
#include "host/mesh/parts/congruence.h"

#include <algorithm>

#include "host/mesh/parts/bodies.h"

namespace shapedex {
namespace {

// A small part far from the origin has lost more of its digits.
double tolerance_of(const PreparedMesh& mesh) {
  const double size = 2 * mesh.unit;
  const double reach = Eigen::Vector3d(mesh.origin.data()).cwiseAbs().maxCoeff() + mesh.unit;
  return 2e-5 * size + std::min(2e-6 * reach, 6 * mesh.rounding * mesh.unit);
}

// Along a direction in which no made part has many vertices level.
double oblique_height(const Eigen::Vector3d& p) {
  return 0.5403023 * p.x() + 0.7173561 * p.y() + 0.4398565 * p.z();
}

Eigen::Matrix3d frame_through(const Eigen::Vector3d& first, const Eigen::Vector3d& second) {
  Eigen::Matrix3d frame;
  frame.col(0) = first.normalized();
  frame.col(1) = first.cross(second).normalized();
  frame.col(2) = frame.col(0).cross(frame.col(1));
  return frame;
}

std::pair<std::size_t, std::size_t> places_near(const std::vector<double>& sorted, double value,
                                                double tolerance) {
  return {std::ranges::lower_bound(sorted, value - tolerance) - sorted.begin(),
          std::ranges::upper_bound(sorted, value + tolerance) - sorted.begin()};
}

}  // namespace

bool RigidShape::may_be_copies(const PreparedMesh& a, const PreparedMesh& b) {
  const double edges = 2 * (2 * a.unit + std::sqrt(a.info.area));
  return a.vertices.size() == b.vertices.size() && a.faces.size() == b.faces.size() &&
         std::abs(a.info.area - b.info.area) <= edges * std::max(tolerance_of(a), tolerance_of(b));
}

RigidShape::RigidShape(const PreparedMesh& mesh) : tolerance_(tolerance_of(mesh)) {
  Eigen::Vector3d mean = Eigen::Vector3d::Zero();
  for (const kernels::Point& point : mesh.vertices) mean += vector_of(point);
  mean /= static_cast<double>(mesh.vertices.size());
  const auto at = [&](std::uint32_t i) -> Eigen::Vector3d {
    return (vector_of(mesh.vertices[i]) - mean) * mesh.unit;
  };
  std::vector<std::pair<double, std::uint32_t>> order(mesh.vertices.size());
  for (std::uint32_t i = 0; i < order.size(); ++i) order[i] = {at(i).norm(), i};
  std::ranges::sort(order, {}, &std::pair<double, std::uint32_t>::first);
  vertices_.reserve(order.size());
  radii_.reserve(order.size());
  for (const auto& [radius, vertex] : order) {
    vertices_.push_back(at(vertex));
    radii_.push_back(radius);
  }
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  double weights = 0;
  for (const auto& [a, b, c] : mesh.faces) {
    const double weight = (at(b) - at(a)).cross(at(c) - at(a)).norm();
    sum += weight * (at(a) + at(b) + at(c));
    weights += 3 * weight;
  }
  centre_of_area_ = sum / weights;
}

// Anchors far from the centre and from each other's axis give an exact turn, and those with a rare
// radius have few counterparts to try.
void RigidShape::choose_anchors() {
  const auto rarest = [&](const auto& reach) {
    double most = 0;
    for (const Eigen::Vector3d& vertex : vertices_) most = std::max(most, reach(vertex));
    std::pair<std::size_t, double> best{SIZE_MAX, 0};
    std::size_t chosen = 0;
    for (std::size_t i = 0, low = 0, high = 0; i < radii_.size(); ++i) {
      while (radii_[low] < radii_[i] - tolerance_) ++low;
      while (high < radii_.size() && radii_[high] <= radii_[i] + tolerance_) ++high;
      const std::pair merit(high - low, -reach(vertices_[i]));
      if (-merit.second >= 0.7 * most && merit < best) best = merit, chosen = i;
    }
    return chosen;
  };
  first_anchor_ = rarest([](const Eigen::Vector3d& p) { return p.norm(); });
  const Eigen::Vector3d axis = vertices_[first_anchor_].normalized();
  second_anchor_ = rarest([&](const Eigen::Vector3d& p) { return p.cross(axis).norm(); });
  for (std::uint32_t i = 0; i < vertices_.size(); ++i)
    by_height_.emplace_back(oblique_height(vertices_[i]), i);
  std::ranges::sort(by_height_, {}, &std::pair<double, std::uint32_t>::first);
}

bool RigidShape::has_vertex_near(const Eigen::Vector3d& point, double tolerance) const {
  const double height = oblique_height(point);
  auto near = std::ranges::lower_bound(by_height_, height - tolerance, {},
                                       &std::pair<double, std::uint32_t>::first);
  for (; near != by_height_.end() && near->first <= height + tolerance; ++near) {
    if ((vertices_[near->second] - point).squaredNorm() <= tolerance * tolerance) return true;
  }
  return false;
}

bool RigidShape::is_copy(const RigidShape& other) {
  const double tolerance = std::max(tolerance_, other.tolerance_);
  const auto is_near = [&](double a, double b) { return std::abs(a - b) <= tolerance; };
  if (!std::ranges::equal(radii_, other.radii_, is_near)) return false;
  if (by_height_.empty()) choose_anchors();

  std::int64_t steps_left = 10'000 + 16 * std::ssize(vertices_);
  std::size_t last_miss = 0;  // What gave one turn away, such as a keyway, gives most others away.
  const auto fits = [&](const Eigen::Matrix3d& turn) {
    if ((turn * other.centre_of_area_ - centre_of_area_).norm() > tolerance) return false;
    for (std::size_t i = 0; i < vertices_.size(); ++i, --steps_left) {
      const std::size_t vertex = (last_miss + i) % vertices_.size();
      if (has_vertex_near(turn * other.vertices_[vertex], tolerance)) continue;
      last_miss = vertex;
      return false;
    }
    return true;
  };
  const Eigen::Vector3d& first = vertices_[first_anchor_];
  const Eigen::Vector3d& second = vertices_[second_anchor_];
  const Eigen::Matrix3d frame = frame_through(first, second);
  const double apart = (first - second).norm();
  const auto firsts = places_near(other.radii_, radii_[first_anchor_], tolerance);
  const auto seconds = places_near(other.radii_, radii_[second_anchor_], tolerance);
  for (std::size_t i = firsts.first; i < firsts.second; ++i) {
    steps_left -= static_cast<std::int64_t>(seconds.second - seconds.first) / 32;
    for (std::size_t j = seconds.first; j < seconds.second; ++j) {
      const Eigen::Vector3d& a = other.vertices_[i];
      const Eigen::Vector3d& b = other.vertices_[j];
      if (!is_near((a - b).norm(), apart)) continue;
      if (--steps_left < 0) return false;
      if (fits(frame * frame_through(a, b).transpose())) return true;
    }
    if (steps_left < 0) return false;
  }
  return false;
}

}  // namespace shapedex
