#include "host/align/face_tree.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "host/align/interrupt.h"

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

// Only an edge that has the point on its outer side can hold the nearest point, and if none has,
// the point is over the face. Unlike barycentric coordinates, this stays sound on slivers.
void improve(FaceTree::Foot& best, const Vec3& p, const Triangle& t, std::uint32_t face) {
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

// Whether the ray passes each side the same way round, and the face lies ahead.
bool crosses(const Vec3& point, const Vec3& direction, const Triangle& t) {
  const auto [a, b, c] = std::array{t.a - point, t.b - point, t.c - point};
  const bool is_clockwise = dot(cross(a, b), c) < 0;
  return (dot(cross(a, b), direction) < 0) == is_clockwise &&
         (dot(cross(b, c), direction) < 0) == is_clockwise &&
         (dot(cross(c, a), direction) < 0) == is_clockwise;
}

}  // namespace

Vec3 nearest_on_segment(const Vec3& point, const Vec3& from, const Vec3& to) {
  const Vec3 edge = to - from;
  return from + edge * std::clamp(dot(point - from, edge) / (dot(edge, edge) + 1e-300), 0.0, 1.0);
}

double squared_distance(const Vec3& point, const Triangle& triangle) {
  FaceTree::Foot foot{point, std::numeric_limits<double>::infinity(), 0};
  improve(foot, point, triangle, 0);
  return foot.squared_distance;
}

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
  std::size_t steps = 1;

  void update_bound() {
    bound = best.squared_distance <= enough_squared
                ? -1
                : static_cast<float>(best.squared_distance * (1 - 1e-6));
  }
};

struct FaceTree::NearQuery {
  Vec3 point;
  Points lanes;
  const Margins& margins;
  double reach;
  const Accept& accept;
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
  Interruptible::after(items.size());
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
  improve(foot, point, triangle(face), face);
  return foot;
}

FaceTree::Foot FaceTree::nearest(const Vec3& point, std::uint32_t hint, double enough,
                                 double reach) const {
  // Faces that lie on each other are about this far apart in float32, and none is the nearer.
  constexpr double kResolution = 2e-7;
  enough = std::max(enough, kResolution);
  Query query{point, spread(point), enough * enough, nearest_on_face(point, hint)};
  query.best.squared_distance = std::min(query.best.squared_distance, reach * reach);
  query.update_bound();
  if (query.bound > 0) descend(nodes_[0], query);
  Interruptible::after(query.steps);
  return query.best;
}

FaceTree::Points FaceTree::spread(const Vec3& point) {
  const auto all = [](double value) { return Lanes{} + static_cast<float>(value); };
  return {all(point.x), all(point.y), all(point.z)};
}

inline FaceTree::Lanes FaceTree::squared_distances(const Node& node, const Points& point) {
  const Points below = node.low - point;
  const Points above = point - node.high;
  const auto gap = [](Lanes a, Lanes b) { return greater(greater(a, b), Lanes{}); };
  const Points gaps{gap(below.x, above.x), gap(below.y, above.y), gap(below.z, above.z)};
  return dot(gaps, gaps);
}

// On a sliver, rounding may make a distance far too small, but not too large.
inline FaceTree::Lanes FaceTree::squared_distances(const Leaf& leaf, const Points& point) {
  const Lanes zero{};
  Lanes squared = zero + kInfinity;
  Lanes inside = squared;
  const auto add_edge = [&](const Points& from, const Points& to) {
    const Points edge = to - from;
    const Points arm = point - from;
    const Lanes along = dot(arm, edge) / (dot(edge, edge) + 1e-30F);
    const Points across = arm - edge * lesser(greater(along, zero), zero + 1);
    squared = lesser(squared, dot(across, across));
    inside = lesser(inside, dot(cross(edge, arm), leaf.unit_normal));
  };
  add_edge(leaf.a, leaf.b);
  add_edge(leaf.b, leaf.c);
  add_edge(leaf.c, leaf.a);
  const Lanes height = dot(point - leaf.a, leaf.unit_normal);
  return inside > 0 ? height * height : squared;
}

void FaceTree::descend(const Node& node, Query& query) const {
  Lanes squared = squared_distances(node, query.lanes);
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

void FaceTree::test(const Leaf& leaf, Query& query) const {
  query.steps += kWidth;
  Lanes squared = squared_distances(leaf, query.lanes);
  for (int lane = least_of(squared); squared[lane] < query.bound; lane = least_of(squared)) {
    const std::uint32_t face = std::min(leaf.first + lane, leaf.last);
    squared = Lanes{0, 1, 2, 3} == static_cast<float>(lane) ? Lanes{} + kInfinity : squared;
    if (face == query.best.face) continue;
    improve(query.best, query.point, triangle(face), face);
    query.update_bound();
  }
}

// A node comes before its parts, and an empty part has the number 0.
FaceTree::Margins FaceTree::margins(std::vector<float> of_faces) const {
  Margins margins{std::move(of_faces), std::vector<std::array<float, kWidth>>(nodes_.size())};
  for (std::size_t node = nodes_.size(); node-- > 0;) {
    for (int lane = 0; lane < kWidth; ++lane) {
      const std::int32_t part = nodes_[node].parts[lane];
      if (part == 0) continue;
      margins.boxes[node][lane] = part > 0
                                      ? std::ranges::max(margins.boxes[part])
                                      : *std::max_element(&margins.faces[leaves_[~part].first],
                                                          &margins.faces[leaves_[~part].last] + 1);
    }
  }
  return margins;
}

bool FaceTree::any_near(const Vec3& point, const Margins& margins, double reach,
                        const Accept& accept) const {
  return any_near(0, {point, spread(point), margins, reach, accept});
}

bool FaceTree::any_near(std::int32_t node, const NearQuery& query) const {
  constexpr double kFloatError = 5e-7;
  const auto is_near = [&](double squared, double margin, double error) {
    const double most = margin + query.reach + error;
    return most > 0 && squared <= most * most;
  };
  const Lanes to_boxes = squared_distances(nodes_[node], query.lanes);
  for (int lane = 0; lane < kWidth; ++lane) {
    const std::int32_t part = nodes_[node].parts[lane];
    if (!is_near(to_boxes[lane], query.margins.boxes[node][lane], kFloatError)) continue;
    if (part > 0 && any_near(part, query)) return true;
    if (part >= 0) continue;
    Interruptible::after(kWidth);
    const Leaf& leaf = leaves_[~part];
    const Lanes to_faces = squared_distances(leaf, query.lanes);
    for (std::uint32_t face = leaf.first; face <= leaf.last; ++face) {
      const float margin = query.margins.faces[face];
      if (!is_near(to_faces[face - leaf.first], margin, kFloatError)) continue;
      const Foot foot = nearest_on_face(query.point, face);
      if (is_near(foot.squared_distance, margin, 0) && query.accept(foot)) return true;
    }
  }
  return false;
}

std::size_t FaceTree::crossings(const Vec3& point, const Vec3& direction) const {
  const Points start = spread(point);
  const Points rate = spread({1 / direction.x, 1 / direction.y, 1 / direction.z});
  std::size_t count = 0;
  for (std::vector<std::int32_t> parts{0}; !parts.empty();) {
    const std::int32_t part = parts.back();
    parts.pop_back();
    Interruptible::after(kWidth);
    if (part < 0) {
      for (std::uint32_t face = leaves_[~part].first; face <= leaves_[~part].last; ++face)
        count += crosses(point, direction, triangle(face)) ? 1 : 0;
      continue;
    }
    const Node& node = nodes_[part];
    Lanes entry{};
    Lanes exit = entry + kInfinity;
    for (const auto axis : {&Points::x, &Points::y, &Points::z}) {
      constexpr float kPadding = 1e-6F;
      const Lanes low = (node.low.*axis - kPadding - start.*axis) * rate.*axis;
      const Lanes high = (node.high.*axis + kPadding - start.*axis) * rate.*axis;
      entry = greater(entry, lesser(low, high));
      exit = lesser(exit, greater(low, high));
    }
    for (int lane = 0; lane < kWidth; ++lane) {
      if (node.parts[lane] != 0 && entry[lane] <= exit[lane]) parts.push_back(node.parts[lane]);
    }
  }
  return count;
}

}  // namespace shapedex::align
