#include "host/align/face_tree.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace shapedex::align {
namespace {

using Vec3 = FaceTree::Vec3;
using Floats = std::array<float, 3>;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

template <class Lanes>
Lanes lesser(Lanes a, Lanes b) {
  return a < b ? a : b;
}

template <class Lanes>
Lanes greater(Lanes a, Lanes b) {
  return a > b ? a : b;
}

// Without branches, which would be mispredicted. Lanes must not be negative or NaN, so that their
// bits sort as they do.
template <class Lanes>
int least_of(Lanes lanes) {
  const auto bits = std::bit_cast<std::array<std::uint32_t, 4>>(lanes);
  std::uint32_t least = UINT32_MAX;
  for (std::uint32_t lane = 0; lane < 4; ++lane) least = std::min(least, (bits[lane] & ~3U) | lane);
  return static_cast<int>(least & 3);
}

Vec3 nearest_on_segment(const Vec3& p, const Vec3& from, const Vec3& to) {
  const Vec3 edge = to - from;
  return from + edge * std::clamp(dot(p - from, edge) / (dot(edge, edge) + 1e-300), 0.0, 1.0);
}

// Only an edge that has the point on its outer side can hold the nearest point, and if none has,
// the point is over the face. Unlike barycentric coordinates, this stays sound on slivers.
void improve(FaceTree::Foot& best, const Vec3& p, const kernels::math::Triangle<double>& t,
             std::uint32_t face) {
  const Vec3 normal = cross(t.b - t.a, t.c - t.a);
  const double norm = dot(normal, normal);
  const double height = dot(p - t.a, normal);
  if (height * height > best.squared_distance * norm) return;
  const auto offer = [&](const Vec3& point) {
    const double squared = dot(p - point, p - point);
    if (squared < best.squared_distance) best = {point, squared, face};
  };
  bool over_face = true;
  for (const auto& [from, to] : {std::pair{t.a, t.b}, std::pair{t.b, t.c}, std::pair{t.c, t.a}}) {
    if (dot(cross(to - from, p - from), normal) > 0) continue;
    over_face = false;
    offer(nearest_on_segment(p, from, to));
  }
  if (over_face) offer(p - normal * (height / norm));
}

}  // namespace

struct FaceTree::Item {
  Floats corner_sum;
  kernels::Face face;
};

struct FaceTree::Box {
  Floats low{kInfinity, kInfinity, kInfinity};
  Floats high{-kInfinity, -kInfinity, -kInfinity};

  void extend(const Floats& point) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], point[axis]);
      high[axis] = std::max(high[axis], point[axis]);
    }
  }
};

struct FaceTree::Query {
  Vec3 point;
  Points lanes;
  double enough_squared;
  Foot best;
  float bound = 0;  // The squared distance to beat, or less than any once the search may end.

  void update_bound() {
    bound = best.squared_distance <= enough_squared
                ? -1
                : static_cast<float>(best.squared_distance * (1 - 1e-6));
  }
};

FaceTree::FaceTree(std::vector<kernels::Point> vertices, std::span<const kernels::Face> faces)
    : vertices_(std::move(vertices)) {
  std::vector<Item> items;
  items.reserve(faces.size());
  for (const kernels::Face face : faces) {
    const auto [a, b, c] = kernels::math::triangle_at<float>(vertices_.data(), face);
    const auto sum = a + b + c;
    items.push_back({{sum.x, sum.y, sum.z}, face});
  }
  faces_.reserve(items.size());
  leaves_.reserve(items.size() * 2 / 5);
  nodes_.reserve(items.size() / 6);
  Box whole;
  add_node(items, whole);
}

// The second is empty if one leaf can hold them all.
std::array<std::span<FaceTree::Item>, 2> FaceTree::halves_of(std::span<Item> items) {
  if (items.size() <= kWidth) return {items, {}};
  Box box;
  for (const Item& item : items) box.extend(item.corner_sum);
  const auto& [low, high] = box;
  const Floats sides{high[0] - low[0], high[1] - low[1], high[2] - low[2]};
  const auto axis = std::max_element(sides.begin(), sides.end()) - sides.begin();
  const float middle = (low[axis] + high[axis]) / 2;
  std::size_t left = 0;
  for (Item& item : items) {
    const bool goes_left = item.corner_sum[axis] < middle;
    std::swap(item, items[left]);
    left += goes_left ? 1 : 0;
  }
  // The middle of the box gives tighter halves than the median, but could make the tree deep.
  if (std::min(left, items.size() - left) <= items.size() / 16) {
    left = items.size() / 2;
    std::nth_element(
        items.begin(), items.begin() + left, items.end(),
        [&](const Item& a, const Item& b) { return a.corner_sum[axis] < b.corner_sum[axis]; });
  }
  return {items.first(left), items.subspan(left)};
}

std::int32_t FaceTree::add_leaf(std::span<const Item> items, Box& box) {
  Leaf& leaf = leaves_.emplace_back();
  leaf.first = faces_.size();
  for (const Item& item : items) faces_.push_back(item.face);
  leaf.last = faces_.size() - 1;
  for (std::uint32_t lane = 0; lane < kWidth; ++lane) {
    const kernels::Face face = faces_[std::min(leaf.first + lane, leaf.last)];
    const auto set = [lane](Points& points, const Vec3& p) {
      const Floats narrow{static_cast<float>(p.x), static_cast<float>(p.y),
                          static_cast<float>(p.z)};
      points.x[lane] = narrow[0];
      points.y[lane] = narrow[1];
      points.z[lane] = narrow[2];
      return narrow;
    };
    const auto t = kernels::math::triangle_at<double>(vertices_.data(), face);
    box.extend(set(leaf.a, t.a));
    box.extend(set(leaf.b, t.b));
    box.extend(set(leaf.c, t.c));
    const Vec3 normal = area_normal(t);
    set(leaf.unit_normal, normal * (1 / (length(normal) + 1e-300)));
  }
  return ~static_cast<std::int32_t>(leaves_.size() - 1);
}

std::int32_t FaceTree::add_node(std::span<Item> items, Box& box) {
  const auto number = static_cast<std::int32_t>(nodes_.size());
  nodes_.emplace_back();
  Node node{};
  int lane = 0;
  for (const std::span<Item> half : halves_of(items)) {
    for (const std::span<Item> part : halves_of(half)) {
      // An empty box is infinitely far from every point.
      Box own;
      if (!part.empty()) {
        node.parts[lane] = part.size() <= kWidth ? add_leaf(part, own) : add_node(part, own);
        box.extend(own.low);
        box.extend(own.high);
      }
      for (const auto& [points, p] : {std::pair{&node.low, own.low}, {&node.high, own.high}}) {
        points->x[lane] = p[0];
        points->y[lane] = p[1];
        points->z[lane] = p[2];
      }
      ++lane;
    }
  }
  nodes_[number] = node;
  return number;
}

double FaceTree::distance_by_scan(const kernels::MeshView& mesh, const Vec3& point) {
  Foot foot{point, std::numeric_limits<double>::infinity(), 0};
  for (const kernels::Face face : mesh.faces) {
    const auto t = kernels::math::triangle_at<double>(mesh.vertices.data(), face);
    const auto gap = [](double at, double a, double b, double c) {
      return at - std::min(std::max(at, std::min({a, b, c})), std::max({a, b, c}));
    };
    const Vec3 to_box{gap(point.x, t.a.x, t.b.x, t.c.x), gap(point.y, t.a.y, t.b.y, t.c.y),
                      gap(point.z, t.a.z, t.b.z, t.c.z)};
    if (dot(to_box, to_box) < foot.squared_distance) improve(foot, point, t, 0);
  }
  return std::sqrt(foot.squared_distance);
}

FaceTree::Foot FaceTree::nearest_on_face(const Vec3& point, std::uint32_t face) const {
  Foot foot{point, std::numeric_limits<double>::infinity(), face};
  improve(foot, point, kernels::math::triangle_at<double>(vertices_.data(), faces_[face]), face);
  return foot;
}

FaceTree::Foot FaceTree::nearest(const Vec3& point, std::uint32_t hint, double enough,
                                 double reach) const {
  const auto spread = [](double value) { return Lanes{} + static_cast<float>(value); };
  Query query{point,
              {spread(point.x), spread(point.y), spread(point.z)},
              enough * enough,
              nearest_on_face(point, hint)};
  query.best.squared_distance = std::min(query.best.squared_distance, reach * reach);
  query.update_bound();
  descend(nodes_[0], query);
  return query.best;
}

void FaceTree::descend(const Node& node, Query& query) const {
  const Points below = node.low - query.lanes;
  const Points above = query.lanes - node.high;
  const auto gap = [](Lanes a, Lanes b) { return greater(greater(a, b), Lanes{}); };
  const Points gaps{gap(below.x, above.x), gap(below.y, above.y), gap(below.z, above.z)};
  Lanes squared = dot(gaps, gaps);
  for (int lane = least_of(squared); squared[lane] < query.bound; lane = least_of(squared)) {
    const std::int32_t part = node.parts[lane];
    squared = Lanes{0, 1, 2, 3} == static_cast<float>(lane) ? Lanes{} + kInfinity : squared;
    if (part < 0) {
      test(leaves_[~part], query);
    } else {
      descend(nodes_[part], query);
    }
  }
}

// On a sliver, rounding may make a distance far too small, but not too large.
void FaceTree::test(const Leaf& leaf, Query& query) const {
  const Lanes zero{};
  Lanes squared = zero + kInfinity;
  Lanes inside = squared;
  const auto add_edge = [&](const Points& from, const Points& to) {
    const Points edge = to - from;
    const Points arm = query.lanes - from;
    const Lanes along = dot(arm, edge) / (dot(edge, edge) + 1e-30F);
    const Points across = arm - edge * lesser(greater(along, zero), zero + 1);
    squared = lesser(squared, dot(across, across));
    inside = lesser(inside, dot(cross(edge, arm), leaf.unit_normal));
  };
  add_edge(leaf.a, leaf.b);
  add_edge(leaf.b, leaf.c);
  add_edge(leaf.c, leaf.a);
  const Lanes height = dot(query.lanes - leaf.a, leaf.unit_normal);
  squared = inside > 0 ? height * height : squared;
  for (int lane = least_of(squared); squared[lane] < query.bound; lane = least_of(squared)) {
    const std::uint32_t face = std::min(leaf.first + lane, leaf.last);
    squared = Lanes{0, 1, 2, 3} == static_cast<float>(lane) ? zero + kInfinity : squared;
    if (face == query.best.face) continue;
    improve(query.best, query.point,
            kernels::math::triangle_at<double>(vertices_.data(), faces_[face]), face);
    query.update_bound();
  }
}

}  // namespace shapedex::align
