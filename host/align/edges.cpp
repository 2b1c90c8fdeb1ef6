#include "host/align/edges.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>

#include "host/align/interrupt.h"

namespace shapedex::align {
namespace {

constexpr std::uint32_t kNoSide = UINT32_MAX;
constexpr std::uint32_t kManySides = kNoSide - 1;
constexpr float kTiny = 1e-30F;

// A face's side, filed under the lower of its two vertices.
struct HalfEdge {
  std::uint32_t to, opposite, face;
};

// With its corners in rising order.
struct FacePlane {
  Vec3f normal;
  float double_area;
};

std::array<std::uint32_t, 3> sorted_corners(kernels::Face face) {
  const std::uint32_t low = std::min({face.a, face.b, face.c});
  const std::uint32_t high = std::max({face.a, face.b, face.c});
  return {low, face.a ^ face.b ^ face.c ^ low ^ high, high};
}

class EdgeFinder {
 public:
  explicit EdgeFinder(const kernels::MeshView& mesh)
      : mesh_(mesh),
        ends_(mesh.vertices.size()),
        sides_(std::make_unique_for_overwrite<HalfEdge[]>(3 * mesh.faces.size())),
        planes_(std::make_unique_for_overwrite<FacePlane[]>(mesh.faces.size())) {
    for (const kernels::Face face : mesh.faces) {
      const auto [low, middle, high] = sorted_corners(face);
      ends_[low] += 2;
      ends_[middle] += 1;
    }
    std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), 0U);
    for (std::uint32_t face = 0; face < mesh.faces.size(); ++face) {
      const auto [low, middle, high] = sorted_corners(mesh.faces[face]);
      sides_[ends_[low]++] = {middle, high, face};
      sides_[ends_[low]++] = {high, middle, face};
      sides_[ends_[middle]++] = {high, low, face};
      const Vec3f normal = cross(vertex(middle) - vertex(low), vertex(high) - vertex(low));
      const float size = length(normal) + kTiny;
      planes_[face] = {normal * (1 / size), size};
    }
  }

  [[nodiscard]] std::vector<Edge> edges() const {
    // For the vertex in hand, by the other end: the first two sides that go there.
    std::vector<std::array<std::uint32_t, 2>> pairs(ends_.size(), {kNoSide, kNoSide});
    std::vector<Edge> edges;
    edges.reserve(3 * mesh_.faces.size() / 2);
    for (std::uint32_t from = 0, begin = 0; from < ends_.size(); begin = ends_[from++]) {
      for (std::uint32_t i = begin; i < ends_[from]; ++i) {
        auto& [first, second] = pairs[sides_[i].to];
        const auto repeats = [&](std::uint32_t j) {
          return sides_[j].opposite == sides_[i].opposite;
        };
        if (first == kNoSide) {
          first = i;
        } else if (second != kManySides && !repeats(first)) {
          second = second == kNoSide || repeats(second) ? i : kManySides;
        }
      }
      for (std::uint32_t i = begin; i < ends_[from]; ++i) {
        const auto [first, second] = std::exchange(pairs[sides_[i].to], {kNoSide, kNoSide});
        if (second < kManySides) edges.push_back(edge_between(from, sides_[first], sides_[second]));
      }
      if (from % 1024 == 0) Interruptible::after(2048);
    }
    return edges;
  }

 private:
  [[nodiscard]] Vec3f vertex(std::uint32_t number) const { return vertex_of<Vec3f>(mesh_, number); }

  [[nodiscard]] Edge edge_between(std::uint32_t from, const HalfEdge& first,
                                  const HalfEdge& second) const {
    // Faces in one plane have opposite normals, if each is wound from this edge.
    const auto is_reversed = [&](const HalfEdge& side) {
      return (from < side.opposite) & (side.opposite < side.to);
    };
    const FacePlane& one = planes_[first.face];
    const FacePlane& other = planes_[second.face];
    const auto sign = static_cast<float>(1 - 2 * (is_reversed(first) ^ is_reversed(second)));
    const float size = length(vertex(first.to) - vertex(from)) + kTiny;
    return {from,
            first.to,
            {first.face, second.face},
            size,
            length(one.normal + other.normal * sign),
            std::min(one.double_area, other.double_area) / size};
  }

  kernels::MeshView mesh_;
  std::vector<std::uint32_t> ends_;  // Of each vertex's sides.
  std::unique_ptr<HalfEdge[]> sides_;
  std::unique_ptr<FacePlane[]> planes_;
};

}  // namespace

std::vector<Edge> edges_of(const kernels::MeshView& mesh) { return EdgeFinder(mesh).edges(); }

std::vector<Edge> ridges_of(const kernels::MeshView& mesh, std::vector<Edge> edges,
                            double rounding) {
  std::erase_if(edges, [&](const Edge& edge) { return edge.is_bent_only_by(rounding); });
  struct Joint {
    std::uint32_t count = 0;
    std::array<std::uint32_t, 2> edges{};
  };
  std::vector<Joint> joints(mesh.vertices.size());
  for (std::uint32_t i = 0; i < edges.size(); ++i) {
    for (const std::uint32_t end : {edges[i].from, edges[i].to})
      joints[end].edges[joints[end].count++ % 2] = i;
  }
  for (std::uint32_t vertex = 0; vertex < joints.size(); ++vertex) {
    if (joints[vertex].count != 2) continue;
    const auto [kept, dropped] = joints[vertex].edges;
    const std::uint32_t from = edges[kept].from ^ edges[kept].to ^ vertex;
    const std::uint32_t to = edges[dropped].from ^ edges[dropped].to ^ vertex;
    const float whole = length(vertex_of<Vec3f>(mesh, to) - vertex_of<Vec3f>(mesh, from));
    if (whole < 0.9999F * (edges[kept].length + edges[dropped].length)) continue;
    edges[kept].from = from;
    edges[kept].to = to;
    edges[kept].length = whole;
    edges[dropped].length = 0;
    std::ranges::replace(joints[to].edges, dropped, kept);
  }
  std::erase_if(edges, [](const Edge& edge) { return edge.length == 0; });
  return edges;
}

}  // namespace shapedex::align
