#include "host/align/face_tree.h"

#include <algorithm>
#include <limits>

namespace shapedex::align {
namespace {

using Vec3 = FaceTree::Vec3;
using Floats = std::array<float, 3>;

constexpr std::size_t kLeafFaces = 4;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

Floats floats(const kernels::Point& p) { return {p.x, p.y, p.z}; }

void extend(Floats& low, Floats& high, const Floats& point) {
  for (int axis = 0; axis < 3; ++axis) {
    low[axis] = std::min(low[axis], point[axis]);
    high[axis] = std::max(high[axis], point[axis]);
  }
}

Vec3 nearest_on_segment(const Vec3& p, const Vec3& from, const Vec3& to) {
  const Vec3 edge = to - from;
  return from + edge * std::clamp(dot(p - from, edge) / dot(edge, edge), 0.0, 1.0);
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

struct FaceTree::Query {
  Vec3 point;
  double enough_squared;
  Foot best;

  [[nodiscard]] double squared_distance_to(const Node& box) const {
    const auto gap = [&](int axis, double at) {
      return at - std::min<double>(std::max<double>(at, box.low[axis]), box.high[axis]);
    };
    const Vec3 gaps{gap(0, point.x), gap(1, point.y), gap(2, point.z)};
    return dot(gaps, gaps);
  }
};

FaceTree::FaceTree(const kernels::MeshView& mesh)
    : vertices_(mesh.vertices.begin(), mesh.vertices.end()), nodes_(1) {
  std::vector<Item> items;
  items.reserve(mesh.faces.size());
  for (const kernels::Face face : mesh.faces) {
    const auto [a, b, c] = kernels::math::triangle_at<float>(vertices_.data(), face);
    const auto sum = a + b + c;
    items.push_back({{sum.x, sum.y, sum.z}, face});
  }
  faces_.reserve(items.size());
  nodes_.reserve(items.size() * 3 / 4);
  build(0, items);
}

void FaceTree::build(std::uint32_t node, std::span<Item> items) {
  Floats low{kInfinity, kInfinity, kInfinity};
  Floats high{-kInfinity, -kInfinity, -kInfinity};
  if (items.size() <= kLeafFaces) {
    const auto first = static_cast<std::uint32_t>(faces_.size());
    for (const auto& [sum, face] : items) {
      faces_.push_back(face);
      for (const auto i : {face.a, face.b, face.c}) extend(low, high, floats(vertices_[i]));
    }
    nodes_[node] = {low, high, first, static_cast<std::uint32_t>(items.size())};
    return;
  }

  for (const Item& item : items) extend(low, high, item.corner_sum);
  const Floats sides{high[0] - low[0], high[1] - low[1], high[2] - low[2]};
  const auto axis = std::max_element(sides.begin(), sides.end()) - sides.begin();
  const float middle = (low[axis] + high[axis]) / 2;
  std::size_t left = std::partition(items.begin(), items.end(),
                                    [&](const Item& i) { return i.corner_sum[axis] < middle; }) -
                     items.begin();
  // The middle of the box gives tighter halves than the median, but could make the tree deep.
  if (std::min(left, items.size() - left) <= items.size() / 16) {
    left = items.size() / 2;
    std::nth_element(
        items.begin(), items.begin() + left, items.end(),
        [&](const Item& a, const Item& b) { return a.corner_sum[axis] < b.corner_sum[axis]; });
  }
  const auto first = static_cast<std::uint32_t>(nodes_.size());
  nodes_.resize(first + 2);
  build(first, items.first(left));
  build(first + 1, items.subspan(left));
  Node whole{nodes_[first].low, nodes_[first].high, first, 0};
  extend(whole.low, whole.high, nodes_[first + 1].low);
  extend(whole.low, whole.high, nodes_[first + 1].high);
  nodes_[node] = whole;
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

FaceTree::Foot FaceTree::nearest(const Vec3& point, std::uint32_t hint, double enough) const {
  Query query{point, enough * enough, nearest_on_face(point, hint)};
  descend(nodes_[0], query);
  return query.best;
}

void FaceTree::descend(const Node& node, Query& query) const {
  if (query.best.squared_distance <= query.enough_squared) return;
  if (node.faces > 0) {
    for (std::uint32_t face = node.first; face < node.first + node.faces; ++face) {
      improve(query.best, query.point,
              kernels::math::triangle_at<double>(vertices_.data(), faces_[face]), face);
    }
    return;
  }
  const Node* halves = &nodes_[node.first];
  const std::array gaps{query.squared_distance_to(halves[0]), query.squared_distance_to(halves[1])};
  const int nearer = gaps[1] < gaps[0] ? 1 : 0;
  if (gaps[nearer] < query.best.squared_distance) descend(halves[nearer], query);
  if (gaps[1 - nearer] < query.best.squared_distance) descend(halves[1 - nearer], query);
}

}  // namespace shapedex::align
