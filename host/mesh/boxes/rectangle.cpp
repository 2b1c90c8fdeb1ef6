// The convex hull by Quickhull, then Toussaint's rotating calipers: the smallest rectangle has a
// side along an edge of the hull.
#include "host/mesh/boxes/rectangle.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <vector>

namespace shapedex {
namespace {

struct PlanePoint {
  float x, y;
};

PlanePoint operator-(PlanePoint a, PlanePoint b) { return {a.x - b.x, a.y - b.y}; }
float along(PlanePoint a, PlanePoint b) { return a.x * b.x + a.y * b.y; }
PlanePoint to_the_right(PlanePoint a) { return {a.y, -a.x}; }

// Points this near an edge lie on it, in a mesh within [-1, 1]. It is above the rounding of the
// coordinates, and it bounds the hull's corners and the depth of the recursion.
constexpr float kOnEdge = 4e-6F;

// The points beyond one edge of the hull so far, and the farthest of them.
struct Beyond {
  Beyond(PlanePoint from, PlanePoint to, PlanePoint* room) : begin(room), end(room), from(from) {
    outward = to_the_right(to - from);
    margin = farthest_by = kOnEdge * std::sqrt(along(outward, outward));
  }

  // Stores every point and keeps some, because a branch would often be mispredicted.
  void offer(PlanePoint point) {
    const float by = along(point - from, outward);
    *end = point;
    end += by > margin ? 1 : 0;
    if (by > farthest_by) [[unlikely]] {
      farthest_by = by;
      farthest = point;
    }
  }

  PlanePoint* begin;
  PlanePoint* end;
  PlanePoint from, outward{}, farthest{};
  float margin = 0, farthest_by = 0;
};

// Appends the hull's corners from `from` up to `to`, without the last, if they lie beyond the two
// edges that meet at `apex`. `spare` has room for as many points as there are, and one more.
void add_corners(PlanePoint from, PlanePoint apex, PlanePoint to, std::span<PlanePoint> points,
                 PlanePoint* spare, std::vector<PlanePoint>& hull) {
  Beyond first(from, apex, points.data());
  Beyond second(apex, to, spare);
  for (const PlanePoint point : points) {
    first.offer(point);
    second.offer(point);
  }
  const auto room = points.data() + points.size() - first.end;
  PlanePoint* const end = std::copy_n(spare, std::min(second.end - spare, room), first.end);
  if (first.end == first.begin) {
    hull.push_back(from);
  } else {
    add_corners(from, first.farthest, apex, {first.begin, first.end}, spare, hull);
  }
  if (end == first.end) {
    hull.push_back(apex);
  } else {
    add_corners(apex, second.farthest, to, {first.end, end}, spare, hull);
  }
}

// Anticlockwise.
std::vector<PlanePoint> hull_of(std::span<const kernels::Point> points, const Eigen::Vector3f& u,
                                const Eigen::Vector3f& v) {
  const auto flat = std::make_unique_for_overwrite<PlanePoint[]>(2 * points.size() + 1);
  const std::array<float, 6> m{u[0], u[1], u[2], v[0], v[1], v[2]};
  PlanePoint left{INFINITY, 0};
  PlanePoint right{-INFINITY, 0};
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto [x, y, z] = points[i];
    const PlanePoint point{m[0] * x + m[1] * y + m[2] * z, m[3] * x + m[4] * y + m[5] * z};
    flat[i] = point;
    if (point.x < left.x) [[unlikely]] {
      left = point;
    }
    if (point.x > right.x) [[unlikely]] {
      right = point;
    }
  }
  std::vector<PlanePoint> hull;
  hull.reserve(64);
  add_corners(left, right, left, {flat.get(), points.size()}, flat.get() + points.size(), hull);
  return hull;
}

}  // namespace

Eigen::Vector2f smallest_rectangle(std::span<const kernels::Point> points, const Eigen::Vector3f& u,
                                   const Eigen::Vector3f& v) {
  // A wedge has two rectangles of one area. Padding picks the one with the shorter sides.
  constexpr float kPadding = 2e-3F;
  std::vector<PlanePoint> hull = hull_of(points, u, v);
  const std::size_t count = hull.size();
  hull.resize(3 * count);  // The calipers go round more than once.
  for (std::size_t i = count; i < hull.size(); ++i) hull[i] = hull[i - count];
  // Steps back of no more than rounding do not stop a caliper.
  const auto advance = [&](std::size_t& corner, PlanePoint direction, std::size_t end) {
    float most = along(hull[corner], direction);
    for (std::size_t next = corner + 1; next < end; ++next) {
      const float reach = along(hull[next], direction);
      if (reach < most - kOnEdge) break;
      if (reach > most) most = reach, corner = next;
    }
    return most;
  };
  Eigen::Vector2f best(1, 0);
  float least = INFINITY;
  std::size_t ahead = 0;
  std::size_t across = 0;
  std::size_t behind = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const PlanePoint edge = hull[i + 1] - hull[i];
    const float length = std::sqrt(along(edge, edge));
    if (length < 4 * kOnEdge) continue;
    const PlanePoint side{edge.x / length, edge.y / length};
    const PlanePoint inward{-side.y, side.x};
    const std::size_t end = i + count + 1;
    const float front = advance(ahead = std::max(ahead, i + 1), side, end);
    const float top = advance(across = std::max(across, ahead), inward, end);
    const float back = advance(behind = std::max(behind, across), {-side.x, -side.y}, end);
    const float area = (front + back + kPadding) * (top - along(hull[i], inward) + kPadding);
    if (area < least) {
      least = area;
      best = {side.x, side.y};
    }
  }
  return best;
}

}  // namespace shapedex
