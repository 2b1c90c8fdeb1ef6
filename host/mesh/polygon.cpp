// Ear clipping, in the plane that a polygon is widest in.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/mesh/raw_mesh.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

using Flat = std::array<double, 2>;

double turn(const Flat& a, const Flat& b, const Flat& c) {
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

// The corners in two dimensions, running anticlockwise.
std::vector<Flat> flattened(std::span<const Vertex> vertices,
                            std::span<const std::uint32_t> corners) {
  const auto at = [&](std::size_t i, int axis) {
    return vertices[corners[i % corners.size()]][axis % 3] - vertices[corners[0]][axis % 3];
  };
  Vertex normal{};
  for (std::size_t i = 0; i < corners.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      normal[axis] += at(i, axis + 1) * at(i + 1, axis + 2) - at(i, axis + 2) * at(i + 1, axis + 1);
    }
  }
  int up = 0;
  for (const int axis : {1, 2}) {
    if (std::abs(normal[axis]) > std::abs(normal[up])) up = axis;
  }
  std::vector<Flat> points(corners.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i] = {at(i, up + 1), std::copysign(1.0, normal[up]) * at(i, up + 2)};
  }
  return points;
}

class EarClipper {
 public:
  explicit EarClipper(std::vector<Flat> points)
      : points_(std::move(points)), previous_(points_.size()), next_(points_.size()) {
    const std::size_t count = points_.size();
    for (std::size_t i = 0; i < count; ++i) {
      previous_[i] = (i + count - 1) % count;
      next_[i] = (i + 1) % count;
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (turn_at(i) < 0) reflex_.push_back(i);
    }
  }

  template <class Emit>
  void clip_all(const Emit& emit) {
    std::size_t corner = 1;
    // A polygon that crosses itself can run out of ears; what is left then becomes a fan.
    for (std::size_t left = points_.size(), tried = 0; left >= 3; corner = next_[corner]) {
      if (tried < points_.size() && !is_ear(corner)) {
        ++tried;
        continue;
      }
      if (tried < points_.size()) tried = 0;
      emit(previous_[corner], corner, next_[corner]);
      next_[previous_[corner]] = next_[corner];
      previous_[next_[corner]] = previous_[corner];
      previous_[corner] = corner;  // No longer turns, so no longer blocks.
      --left;
    }
  }

 private:
  [[nodiscard]] double turn_at(std::size_t i) const {
    return turn(points_[previous_[i]], points_[i], points_[next_[i]]);
  }

  [[nodiscard]] bool is_ear(std::size_t corner) const {
    if (turn_at(corner) < 0) return false;
    const Flat& a = points_[previous_[corner]];
    const Flat& b = points_[corner];
    const Flat& c = points_[next_[corner]];
    return std::none_of(reflex_.begin(), reflex_.end(), [&](std::size_t other) {
      const Flat& p = points_[other];
      return p != a && p != c && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0 &&
             turn_at(other) < 0;
    });
  }

  std::vector<Flat> points_;
  std::vector<std::size_t> previous_;
  std::vector<std::size_t> next_;
  std::vector<std::size_t> reflex_;
};

}  // namespace

void RawMesh::add_polygon(std::span<const std::uint32_t> corners) {
  if (corners.size() > kMaxPolygonCorners) {
    throw DataError(fmt::format("a polygon has over {} corners", kMaxPolygonCorners));
  }
  if (corners.size() == 3) {
    faces.push_back({corners[0], corners[1], corners[2]});
  } else if (corners.size() > 3) {
    EarClipper(flattened(vertices, corners)).clip_all([&](auto a, auto b, auto c) {
      faces.push_back({corners[a], corners[b], corners[c]});
    });
  }
}

}  // namespace shapedex
