#include "host/align/face_tree.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "host/align/interrupt.h"

namespace shapedex::align {
namespace {

using Floats = std::array<float, 3>;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

constexpr int kWidth = FaceTree::kWidth;
// No half of a split is under a sixteenth, so 2^32 faces make at most 115 levels.
constexpr int kMostPending = 115 * kWidth;
constexpr double kFloatError = 5e-7;

// With AVX2 these fill one register. No clone may fuse a multiplication, so all give one result.
// Clang cannot inline into a clone.
#if defined(__x86_64__) && !defined(__clang__)
#define SHAPEDEX_CLONED __attribute__((target_clones("avx2", "default"), flatten))
#else
#define SHAPEDEX_CLONED
#endif

using Lanes = float __attribute__((vector_size(kWidth * sizeof(float))));
using Keys = std::int32_t __attribute__((vector_size(kWidth * sizeof(float))));
using Points = kernels::math::Vec3<Lanes>;

Lanes lesser(Lanes a, Lanes b) { return a < b ? a : b; }
Lanes greater(Lanes a, Lanes b) { return a > b ? a : b; }

Points points_of(const std::array<std::array<float, kWidth>, 3>& triple) {
  return {std::bit_cast<Lanes>(triple[0]), std::bit_cast<Lanes>(triple[1]),
          std::bit_cast<Lanes>(triple[2])};
}

Points spread(const Vec3& point) {
  const auto all = [](double value) { return Lanes{} + static_cast<float>(value); };
  return {all(point.x), all(point.y), all(point.z)};
}

// Without branches, which would be mispredicted. Lanes must not be negative or NaN, so that their
// bits sort as they do.
int least_of(Lanes lanes) {
  Keys keys = (std::bit_cast<Keys>(lanes) & ~7) | Keys{0, 1, 2, 3, 4, 5, 6, 7};
  const auto fold = [&](Keys other) { keys = keys < other ? keys : other; };
  fold(__builtin_shufflevector(keys, keys, 4, 5, 6, 7, 0, 1, 2, 3));
  fold(__builtin_shufflevector(keys, keys, 2, 3, 0, 1, 6, 7, 4, 5));
  fold(__builtin_shufflevector(keys, keys, 1, 0, 3, 2, 5, 4, 7, 6));
  return keys[0] & 7;
}

Lanes squared_distances_to_boxes(const auto& node, const Points& point) {
  const Points below = points_of(node.low) - point;
  const Points above = point - points_of(node.high);
  const auto gap = [](Lanes a, Lanes b) { return greater(greater(a, b), Lanes{}); };
  const Points gaps{gap(below.x, above.x), gap(below.y, above.y), gap(below.z, above.z)};
  return dot(gaps, gaps);
}

// On a sliver, rounding may make a distance far too small, but not too large.
Lanes squared_distances_to_faces(const auto& leaf, const Points& point) {
  const Lanes zero{};
  const Points normal = points_of(leaf.unit_normal);
  Lanes squared = zero + kInfinity;
  Lanes inside = squared;
  const auto add_edge = [&](const Points& from, const Points& to) {
    const Points edge = to - from;
    const Points arm = point - from;
    const Lanes along = dot(arm, edge) / (dot(edge, edge) + 1e-30F);
    const Points across = arm - edge * lesser(greater(along, zero), zero + 1);
    squared = lesser(squared, dot(across, across));
    inside = lesser(inside, dot(cross(edge, arm), normal));
  };
  add_edge(points_of(leaf.a), points_of(leaf.b));
  add_edge(points_of(leaf.b), points_of(leaf.c));
  add_edge(points_of(leaf.c), points_of(leaf.a));
  const Lanes height = dot(point - points_of(leaf.a), normal);
  return inside > 0 ? height * height : squared;
}

// Only an edge that has the point on its outer side can hold the nearest point, and if none has,
// the point is over the face. Unlike barycentric coordinates, this stays sound on slivers.
[[gnu::always_inline]] inline Vec3 nearest_on_triangle(const Vec3& p, const Triangle& t) {
  const Vec3 normal = cross(t.b - t.a, t.c - t.a);
  const auto is_inside = [&](const Vec3& from, const Vec3& to) {
    return dot(cross(to - from, p - from), normal) > 0;
  };
  const bool ab = is_inside(t.a, t.b);
  const bool bc = is_inside(t.b, t.c);
  const bool ca = is_inside(t.c, t.a);
  if (ab & bc & ca) return p - normal * (dot(p - t.a, normal) / dot(normal, normal));
  Vec3 best{0, 0, 0};
  double least = std::numeric_limits<double>::infinity();
  const auto offer = [&](const Vec3& from, const Vec3& to) {
    const Vec3 point = nearest_on_segment(p, from, to);
    const double squared = dot(p - point, p - point);
    if (squared < least) best = point;
    least = std::min(least, squared);
  };
  if (!ab) offer(t.a, t.b);
  if (!bc) offer(t.b, t.c);
  if (!ca) offer(t.c, t.a);
  return best;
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

double squared_distance(const Vec3& point, const Triangle& triangle) {
  const Vec3 gap = point - nearest_on_triangle(point, triangle);
  return dot(gap, gap);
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

struct FaceTree::Nearest {
  float squared_distance;
  std::uint32_t face;
};

// Improves on `best` until it is within `enough`. It trusts float32, unless it is `careful`.
SHAPEDEX_CLONED FaceTree::Nearest FaceTree::search(const Vec3& point, Nearest best,
                                                   float squared_enough, bool careful) const {
  const Points lanes = spread(point);
  std::array<float, kMostPending> distances;
  std::array<std::int32_t, kMostPending> parts;
  int pending = 0;
  std::size_t steps = 1;
  for (std::int32_t part = 0;;) {
    if (part >= 0) {
      const Node& node = nodes_[part];
      const Lanes squared = squared_distances_to_boxes(node, lanes);
      const int first = least_of(squared);
      if (squared[first] < best.squared_distance) {
        for (int lane = 0; lane < kWidth; ++lane) {
          distances[pending] = squared[lane];
          parts[pending] = node.parts[lane];
          pending += static_cast<int>(squared[lane] < best.squared_distance) &
                     static_cast<int>(lane != first);
        }
        part = node.parts[first];
        continue;
      }
    } else {
      const Leaf& leaf = leaves_[~part];
      Lanes squared = squared_distances_to_faces(leaf, lanes);
      const auto face_in = [&](int lane) { return std::min(leaf.first + lane, leaf.last); };
      for (int lane = 0; careful && lane < kWidth; ++lane)
        squared[lane] = squared_distance(point, triangle(face_in(lane)));
      const int lane = least_of(squared);
      if (squared[lane] < best.squared_distance) best = {squared[lane], face_in(lane)};
      steps += kWidth;
      if (best.squared_distance <= squared_enough) break;
    }
    while (pending > 0 && !(distances[pending - 1] < best.squared_distance)) --pending;
    if (pending == 0) break;
    part = parts[--pending];
  }
  Interruptible::after(steps);
  return best;
}

SHAPEDEX_CLONED bool FaceTree::any_near(const Vec3& point, const Margins& margins, double reach,
                                        const Accept& accept) const {
  const Points lanes = spread(point);
  const auto is_near = [&](double squared, double margin) {
    return margin + reach > 0 && squared <= (margin + reach) * (margin + reach);
  };
  std::array<std::int32_t, kMostPending> parts;
  parts[0] = 0;
  for (int pending = 1; pending > 0;) {
    const std::int32_t part = parts[--pending];
    if (part >= 0) {
      const Node& node = nodes_[part];
      const Lanes most =
          std::bit_cast<Lanes>(margins.boxes[part]) + static_cast<float>(reach + kFloatError);
      const Keys is_in_reach =
          (most > 0) & (squared_distances_to_boxes(node, lanes) <= most * most);
      for (int lane = 0; lane < kWidth; ++lane) {
        parts[pending] = node.parts[lane];
        pending += is_in_reach[lane] & static_cast<int>(node.parts[lane] != 0);
      }
      continue;
    }
    Interruptible::after(kWidth);
    const Leaf& leaf = leaves_[~part];
    const Lanes squared = squared_distances_to_faces(leaf, lanes);
    for (std::uint32_t face = leaf.first; face <= leaf.last; ++face) {
      if (!is_near(squared[face - leaf.first], margins.faces[face] + kFloatError)) continue;
      const Foot foot = nearest_on_face(point, face);
      if (is_near(foot.squared_distance, margins.faces[face]) && accept(foot)) return true;
    }
  }
  return false;
}

SHAPEDEX_CLONED std::size_t FaceTree::crossings(const Vec3& point, const Vec3& direction) const {
  const Points start = spread(point);
  const Points rate = spread({1 / direction.x, 1 / direction.y, 1 / direction.z});
  std::size_t count = 0;
  std::array<std::int32_t, kMostPending> parts;
  parts[0] = 0;
  for (int pending = 1; pending > 0;) {
    const std::int32_t part = parts[--pending];
    Interruptible::after(kWidth);
    if (part < 0) {
      const Leaf& leaf = leaves_[~part];
      for (std::uint32_t face = leaf.first; face <= leaf.last; ++face)
        count += crosses(point, direction, triangle(face)) ? 1 : 0;
      continue;
    }
    const Node& node = nodes_[part];
    const Points padding = spread({kFloatError, kFloatError, kFloatError});
    const Points low = points_of(node.low) - padding - start;
    const Points high = points_of(node.high) + padding - start;
    Lanes entry{};
    Lanes exit = entry + kInfinity;
    const auto clip = [&](Lanes one, Lanes other) {
      entry = greater(entry, lesser(one, other));
      exit = lesser(exit, greater(one, other));
    };
    clip(low.x * rate.x, high.x * rate.x);
    clip(low.y * rate.y, high.y * rate.y);
    clip(low.z * rate.z, high.z * rate.z);
    for (int lane = 0; lane < kWidth; ++lane) {
      if (node.parts[lane] != 0 && entry[lane] <= exit[lane]) parts[pending++] = node.parts[lane];
    }
  }
  return count;
}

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
  leaves_.reserve(items.size() / 5);
  nodes_.reserve(items.size() / 20);
  Box whole;
  add_node(items, whole);
}

// The second is empty if one leaf can hold them all.
std::pair<std::span<FaceTree::Item>, std::span<FaceTree::Item>> FaceTree::halves_of(
    std::span<Item> items) {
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
    const auto set = [lane](Triple& points, const Vec3& p) {
      const Floats narrow{static_cast<float>(p.x), static_cast<float>(p.y),
                          static_cast<float>(p.z)};
      for (int axis = 0; axis < 3; ++axis) points[axis][lane] = narrow[axis];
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
  std::array<std::span<Item>, kWidth> parts{items};
  for (int step = kWidth / 2; step > 0; step /= 2) {
    for (int lane = 0; lane < kWidth; lane += 2 * step)
      std::tie(parts[lane], parts[lane + step]) = halves_of(parts[lane]);
  }
  for (int lane = 0; lane < kWidth; ++lane) {
    // An empty box is infinitely far from every point.
    Box own;
    if (const std::span<Item> part = parts[lane]; !part.empty()) {
      node.parts[lane] = part.size() <= kWidth ? add_leaf(part, own) : add_node(part, own);
      box.extend(own.low);
      box.extend(own.high);
    }
    for (int axis = 0; axis < 3; ++axis) {
      node.low[axis][lane] = own.low[axis];
      node.high[axis][lane] = own.high[axis];
    }
  }
  nodes_[number] = node;
  return number;
}

double FaceTree::distance_by_scan(const kernels::MeshView& mesh, const Vec3& point) {
  // Which sides of a box about the point each vertex is beyond. The box holds the nearest vertex,
  // so a face that is wholly beyond one side is no nearer.
  const Vec3f centre{static_cast<float>(point.x), static_cast<float>(point.y),
                     static_cast<float>(point.z)};
  const auto arm = [&](const kernels::Point& p) { return Vec3f{p.x, p.y, p.z} - centre; };
  float squared_reach = kInfinity;
  for (const kernels::Point& p : mesh.vertices)
    squared_reach = std::min(squared_reach, dot(arm(p), arm(p)));
  const float reach = std::sqrt(squared_reach) + kFloatError;
  std::vector<std::uint8_t> sides(mesh.vertices.size());
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const auto [x, y, z] = arm(mesh.vertices[i]);
    sides[i] = (x > reach) | (x < -reach) << 1 | (y > reach) << 2 | (y < -reach) << 3 |
               (z > reach) << 4 | (z < -reach) << 5;
  }
  double least = kAnyReach;
  for (const kernels::Face face : mesh.faces) {
    if ((sides[face.a] & sides[face.b] & sides[face.c]) != 0) continue;
    least = std::min(least, squared_distance(point, kernels::math::triangle_at<double>(
                                                        mesh.vertices.data(), face)));
  }
  return std::sqrt(least);
}

FaceTree::Foot FaceTree::nearest_on_face(const Vec3& point, std::uint32_t face) const {
  const Vec3 nearest = nearest_on_triangle(point, triangle(face));
  return {nearest, dot(point - nearest, point - nearest), face};
}

FaceTree::Foot FaceTree::nearest(const Vec3& point, std::uint32_t hint, double enough,
                                 double reach) const {
  // Faces that lie on each other are about this far apart in float32, and none is the nearer.
  constexpr double kResolution = 2e-7;
  enough = std::max(enough, kResolution);
  Foot hinted = nearest_on_face(point, hint);
  hinted.squared_distance = std::min(hinted.squared_distance, reach * reach);
  if (hinted.squared_distance <= enough * enough) return hinted;
  const Nearest start{static_cast<float>(hinted.squared_distance * (1 - 1e-6)), hint};
  for (const bool careful : {false, true}) {
    const auto [squared, face] = search(point, start, static_cast<float>(enough * enough), careful);
    const Foot found = face == hint ? hinted : nearest_on_face(point, face);
    const double most = std::sqrt(squared) * (1 + 2e-6) + kFloatError;
    if (careful || found.squared_distance <= most * most)
      return found.squared_distance < hinted.squared_distance ? found : hinted;
  }
  return hinted;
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

}  // namespace shapedex::align
