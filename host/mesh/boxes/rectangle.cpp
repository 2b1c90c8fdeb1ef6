// The convex hull by Quickhull, then Toussaint's rotating calipers: the smallest rectangle has a
// side along an edge of the hull.
#include "host/mesh/boxes/rectangle.h"

#include <algorithm>
#include <array>
#include <bit>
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

// Above the rounding of a mesh within [-1, 1].
constexpr float kPlaneRounding = 4e-6F;

// The points beyond one edge of the hull so far, and the farthest of them.
class Beyond {
 public:
  Beyond(PlanePoint from, PlanePoint to, PlanePoint* room, float tolerance)
      : begin_(room),
        from_(from),
        outward_(to_the_right(to - from)),
        level_(tolerance * std::sqrt(along(outward_, outward_))) {}

  // Without a branch, which would often be mispredicted. Positive floats sort as their bits do.
  void offer(PlanePoint point) {
    const auto by = std::bit_cast<std::int32_t>(along(point - from_, outward_) - level_);
    begin_[count_] = point;
    farthest_ = std::max(farthest_, std::int64_t{by} * (std::int64_t{1} << 32) + count_);
    count_ += by > 0 ? 1 : 0;
  }

  [[nodiscard]] std::span<PlanePoint> points() const { return {begin_, count_}; }
  [[nodiscard]] PlanePoint farthest() const { return begin_[farthest_ & UINT32_MAX]; }

 private:
  PlanePoint* begin_;
  PlanePoint from_, outward_;
  float level_;
  std::uint32_t count_ = 0;
  std::int64_t farthest_ = 0;
};

// Appends the hull's corners from `from` up to `to`, without the last, given the points that may
// lie beyond the two edges that meet at `apex`. `spare` has room for as many, and one more.
void add_corners(PlanePoint from, PlanePoint apex, PlanePoint to, std::span<PlanePoint> points,
                 PlanePoint* spare, float tolerance, std::vector<PlanePoint>& hull) {
  Beyond first(from, apex, points.data(), tolerance);
  Beyond second(apex, to, spare, tolerance);
  for (const PlanePoint point : points) {
    first.offer(point);
    second.offer(point);
  }
  const PlanePoint later_apex = second.farthest();
  std::span later = points.subspan(first.points().size());
  later = later.first(std::min(later.size(), second.points().size()));
  std::copy_n(spare, later.size(), later.begin());
  const auto go_on = [&](PlanePoint a, PlanePoint b, PlanePoint c, std::span<PlanePoint> beyond) {
    if (beyond.size() > 1) return add_corners(a, b, c, beyond, spare, tolerance, hull);
    hull.push_back(a);
    if (!beyond.empty()) hull.push_back(b);
  };
  go_on(from, first.farthest(), apex, first.points());
  go_on(apex, later_apex, to, later);
}

// Anticlockwise.
std::vector<PlanePoint> hull_of(std::span<const kernels::Point> points, const Eigen::Vector3f& u,
                                const Eigen::Vector3f& v, float tolerance) {
  const auto flat = std::make_unique_for_overwrite<PlanePoint[]>(2 * points.size() + 1);
  const std::array<float, 6> m{u[0], u[1], u[2], v[0], v[1], v[2]};
  std::uint64_t left = UINT64_MAX;
  std::uint64_t right = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto [x, y, z] = points[i];
    const PlanePoint point{m[0] * x + m[1] * y + m[2] * z, m[3] * x + m[4] * y + m[5] * z};
    flat[i] = point;
    const std::uint64_t key = std::uint64_t{std::bit_cast<std::uint32_t>(point.x + 4)} << 32 | i;
    left = std::min(left, key);
    right = std::max(right, key);
  }
  std::vector<PlanePoint> hull;
  hull.reserve(120);
  add_corners(flat[left & UINT32_MAX], flat[right & UINT32_MAX], flat[left & UINT32_MAX],
              {flat.get(), points.size()}, flat.get() + points.size(), tolerance, hull);
  return hull;
}

}  // namespace

Rectangle smallest_rectangle(std::span<const kernels::Point> points, const Eigen::Vector3f& u,
                             const Eigen::Vector3f& v, float tolerance) {
  std::vector<PlanePoint> hull = hull_of(points, u, v, std::max(tolerance, kPlaneRounding));
  const std::size_t count = hull.size();
  hull.resize(3 * count);  // The calipers go round more than once.
  for (std::size_t i = count; i < hull.size(); ++i) hull[i] = hull[i - count];
  const auto advance = [&](std::size_t& corner, PlanePoint direction, std::size_t end) {
    float most = along(hull[corner], direction);
    for (; corner + 1 < end; ++corner) {
      const float reach = along(hull[corner + 1], direction);
      if (reach < most) break;
      most = reach;
    }
    return most;
  };
  Rectangle best{u, INFINITY};
  std::size_t ahead = 0;
  std::size_t across = 0;
  std::size_t behind = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const PlanePoint edge = hull[i + 1] - hull[i];
    const float length = std::sqrt(along(edge, edge));
    if (length < 4 * kPlaneRounding) continue;
    const PlanePoint side{edge.x / length, edge.y / length};
    const PlanePoint inward{-side.y, side.x};
    const std::size_t end = i + count + 1;
    const float front = advance(ahead = std::max(ahead, i + 1), side, end);
    const float top = advance(across = std::max(across, ahead), inward, end);
    const float back = advance(behind = std::max(behind, across), {-side.x, -side.y}, end);
    const float area = (front + back + kBoxPadding) * (top - along(hull[i], inward) + kBoxPadding);
    if (area < best.padded_area) best = {side.x * u + side.y * v, area};
  }
  return best;
}

}  // namespace shapedex
