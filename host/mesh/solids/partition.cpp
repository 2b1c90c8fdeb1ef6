#include "host/mesh/solids/partition.h"

#include <algorithm>
#include <cmath>

#include "host/io/sequences.h"
#include "host/mesh/reader_limits.h"
#include "shapedex/error.h"

namespace shapedex::solids {
namespace {

[[noreturn]] void refuse_complexity() {
  throw DataError("its negative volumes cross its parts too often to be subtracted, the limit");
}

Point crossing(const Point& a, double at_a, const Point& b, double at_b) {
  return a + (b - a) * (at_a / (at_a - at_b));
}

// What lies in front of the plane. Corners within `slack` of it count as on it.
Polygon clipped(const Polygon& polygon, const Plane& plane, double slack) {
  Polygon kept;
  kept.reserve(polygon.size() + 1);
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Point& a = polygon[i];
    const Point& b = polygon[(i + 1) % polygon.size()];
    const double at_a = plane.signedDistance(a);
    const double at_b = plane.signedDistance(b);
    if (at_a >= -slack) kept.push_back(a);
    if (std::min(at_a, at_b) < -slack && std::max(at_a, at_b) > slack)
      kept.push_back(crossing(a, at_a, b, at_b));
  }
  return kept;
}

// The least and the greatest distance in front of the plane.
template <class Points>
std::pair<double, double> span_of(const Points& points, const Plane& plane) {
  std::pair<double, double> span(INFINITY, -INFINITY);
  for (const Point& point : points) {
    const double distance = plane.signedDistance(point);
    span = {std::min(span.first, distance), std::max(span.second, distance)};
  }
  return span;
}

// Off the centre, where a symmetric design may have a tip that just touches.
Point inner_point(const Polygon& polygon) {
  Point sum = Point::Zero();
  double total = 0;
  double weight = 1;
  for (const Point& corner : polygon) {
    sum += weight * corner;
    total += weight;
    weight = 1 + std::fmod(weight * 1.3247179572, 1);
  }
  return sum / total;
}

}  // namespace

void WorkLimit::spend(std::uint64_t steps) {
  if (steps > left_) refuse_complexity();
  left_ -= steps;
}

Partition::Partition(const Triangle& triangle, double tolerance, WorkLimit& work)
    : triangle_(triangle),
      normal_(normal_of(triangle).normalized()),
      tolerance_(tolerance),
      least_width_(tolerance / 64),
      work_(&work) {
  for (int i = 0; i < 3; ++i) {
    edges_[i] = Plane(normal_.cross(triangle[(i + 1) % 3] - triangle[i]).normalized(), triangle[i]);
    reach_.extend(triangle[i] - Point::Constant(tolerance));
    reach_.extend(triangle[i] + Point::Constant(tolerance));
  }
}

bool Partition::may_touch(const Eigen::AlignedBox3d& box) const {
  if (!reach_.intersects(box)) return false;
  const Point centre = box.center();
  const auto radius = [half = Point(box.sizes() / 2)](const Point& along) {
    return half.dot(along.cwiseAbs());
  };
  return std::abs(normal_.dot(centre - triangle_[0])) <= radius(normal_) + tolerance_ &&
         std::ranges::all_of(edges_, [&](const Plane& edge) {
           return edge.signedDistance(centre) + radius(edge.normal()) >= 0;
         });
}

void Partition::cut_by(const Triangle& other) {
  const Plane plane(normal_, triangle_[0]);
  // A sliver's plane is uncertain far from it, so a near miss is judged on what lies over it.
  const auto [least, most] = span_of(other, plane);
  if (std::max(least, -most) > 64 * tolerance_ || std::max(-least, most) <= tolerance_) return;
  for (const Plane& edge : edges_) {
    if (span_of(other, edge).second <= least_width_) return;
  }
  Polygon near(other.begin(), other.end());
  for (const Plane& edge : edges_) near = clipped(near, edge, 0);
  const auto [low, high] = span_of(near, plane);
  if (std::max(-low, high) <= tolerance_) return;

  const bool passes_through = low < -tolerance_ && high > tolerance_;
  Polygon crossings;
  for (std::size_t i = 0; i < near.size(); ++i) {
    const Point& a = near[i];
    const Point& b = near[(i + 1) % near.size()];
    const double at_a = plane.signedDistance(a);
    const double at_b = plane.signedDistance(b);
    if (passes_through) {
      if ((at_a < 0) != (at_b < 0)) crossings.push_back(crossing(a, at_a, b, at_b));
    } else if (std::max(std::abs(at_a), std::abs(at_b)) <= tolerance_) {
      add_cut(a, b);
    }
  }
  if (passes_through) add_cut(crossings.front(), crossings.back());
}

void Partition::add_cut(const Point& from, const Point& to) {
  if (normal_.cross(to - from).norm() > least_width_) cuts_.push_back({from, to});
}

// Those along the plane go to neither side.
Partition::Sides Partition::sort_cuts(const std::vector<Segment>& cuts, const Plane& plane) const {
  work_->spend(cuts.size());
  Sides sides;
  for (const auto& [a, b] : cuts) {
    const double at_a = plane.signedDistance(a);
    const double at_b = plane.signedDistance(b);
    const bool is_in_front = std::max(at_a, at_b) > least_width_;
    const bool is_behind = std::min(at_a, at_b) < -least_width_;
    if (is_in_front && is_behind) {
      const Point middle = crossing(a, at_a, b, at_b);
      sides.front.push_back({at_a > 0 ? a : b, middle});
      sides.back.push_back({at_a > 0 ? b : a, middle});
    } else if (is_in_front || is_behind) {
      (is_in_front ? sides.front : sides.back).push_back({a, b});
    }
  }
  return sides;
}

// Halves the cuts across the direction in which they are spread most.
Plane Partition::median_plane(const std::vector<Segment>& cuts) const {
  const Point first = edges_[0].normal();
  const Point second = normal_.cross(first);
  std::array<std::vector<double>, 2> places;
  for (const auto& [a, b] : cuts) {
    places[0].push_back(first.dot(a + b) / 2);
    places[1].push_back(second.dot(a + b) / 2);
  }
  const auto spread = [](const std::vector<double>& values) {
    return std::ranges::max(values) - std::ranges::min(values);
  };
  const bool is_first = spread(places[0]) >= spread(places[1]);
  std::vector<double>& chosen = places[is_first ? 0 : 1];
  return {is_first ? first : second, -nth_smallest(chosen, chosen.size() / 2)};
}

// A binary space partition. Returns the label of the whole piece, or hands over its parts.
int Partition::divide(const Polygon& piece, std::vector<Segment> cuts, std::size_t depth) {
  constexpr std::size_t kFewCuts = 12;
  if (piece.size() < 3) return 0;
  if (cuts.empty()) return (*label_)(inner_point(piece));
  if (depth > kMaxNesting) refuse_complexity();

  // The cuts around a round hole all lie on one side of each other, so their own lines would take
  // them off one at a time.
  Plane plane = edges_[0];
  Sides sides;
  bool is_halved = false;
  if (cuts.size() > kFewCuts) {
    plane = median_plane(cuts);
    sides = sort_cuts(cuts, plane);
    is_halved = 4 * std::max(sides.front.size(), sides.back.size()) <= 3 * cuts.size();
  }
  if (!is_halved) {
    std::swap(cuts[cuts.size() / 2], cuts.back());
    const auto [a, b] = cuts.back();
    cuts.pop_back();
    plane = Plane(normal_.cross(b - a).normalized(), a);
    sides = sort_cuts(cuts, plane);
  }
  cuts = {};

  const auto [low, high] = span_of(piece, plane);
  if (low >= -least_width_) return divide(piece, std::move(sides.front), depth + 1);
  if (high <= least_width_) return divide(piece, std::move(sides.back), depth + 1);
  const Polygon front = clipped(piece, plane, least_width_);
  const Polygon back = clipped(piece, Plane(-plane.normal(), -plane.offset()), least_width_);
  const int in_front = divide(front, std::move(sides.front), depth + 1);
  const int behind = divide(back, std::move(sides.back), depth + 1);
  if (in_front == behind) return in_front;
  if (in_front != 0 && in_front != kMixed) (*take_)(front, in_front);
  if (behind != 0 && behind != kMixed) (*take_)(back, behind);
  return kMixed;
}

void Partition::divide(const std::function<int(const Point&)>& label,
                       const std::function<void(const Polygon&, int)>& take) && {
  label_ = &label;
  take_ = &take;
  const Polygon whole(triangle_.begin(), triangle_.end());
  const int of_whole = divide(whole, std::move(cuts_), 0);
  if (of_whole != 0 && of_whole != kMixed) take(whole, of_whole);
}

}  // namespace shapedex::solids
