#include "host/align/edges.h"

#include <algorithm>
#include <numeric>

#include "host/align/interrupt.h"
#include "kernels/math/scalar.h"

namespace shapedex::align {
namespace {

using Vec3 = kernels::math::Vec3<float>;

// A face's side, filed under the lower of its two vertices.
struct Side {
  std::uint32_t to, opposite, face;

  [[nodiscard]] std::uint64_t order() const { return std::uint64_t{to} << 32 | opposite; }
};

Vec3 vector_of(const kernels::Point& p) { return {p.x, p.y, p.z}; }

std::array<std::uint32_t, 3> sorted_corners(kernels::Face face) {
  const std::uint32_t low = std::min({face.a, face.b, face.c});
  const std::uint32_t high = std::max({face.a, face.b, face.c});
  return {low, face.a ^ face.b ^ face.c ^ low ^ high, high};
}

Edge edge_between(const kernels::MeshView& mesh, std::uint32_t from, const Side& first,
                  const Side& second) {
  constexpr float kTiny = 1e-30F;
  const Vec3 start = vector_of(mesh.vertices[from]);
  const Vec3 along = vector_of(mesh.vertices[first.to]) - start;
  const Vec3 one = cross(along, vector_of(mesh.vertices[first.opposite]) - start);
  const Vec3 other = cross(along, vector_of(mesh.vertices[second.opposite]) - start);
  const float one_size = length(one) + kTiny;
  const float other_size = length(other) + kTiny;
  const float size = length(along) + kTiny;
  return {from,
          first.to,
          {first.face, second.face},
          size,
          length(one * (1 / one_size) + other * (1 / other_size)),
          std::min(one_size, other_size) / size};
}

}  // namespace

std::vector<Edge> edges_of(const kernels::MeshView& mesh) {
  std::vector<std::uint32_t> ends(mesh.vertices.size());
  for (const kernels::Face face : mesh.faces) {
    const auto [low, middle, high] = sorted_corners(face);
    ends[low] += 2;
    ends[middle] += 1;
  }
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  std::vector<Side> sides(3 * mesh.faces.size());
  for (std::uint32_t face = 0; face < mesh.faces.size(); ++face) {
    const auto [low, middle, high] = sorted_corners(mesh.faces[face]);
    sides[ends[low]++] = {middle, high, face};
    sides[ends[low]++] = {high, middle, face};
    sides[ends[middle]++] = {high, low, face};
  }

  std::vector<Edge> edges;
  edges.reserve(sides.size() / 2);
  auto side = sides.begin();
  for (std::uint32_t from = 0; from < ends.size(); ++from) {
    const auto end = sides.begin() + ends[from];
    Interruptible::after(end - side);
    std::sort(side, end, [](const Side& a, const Side& b) { return a.order() < b.order(); });
    while (side != end) {
      const Side& first = *side;
      int faces = 1;
      for (++side; side != end && side->to == first.to; ++side)
        faces += side->opposite != side[-1].opposite ? 1 : 0;
      if (faces == 2) edges.push_back(edge_between(mesh, from, first, side[-1]));
    }
  }
  return edges;
}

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
    const float whole = length(vector_of(mesh.vertices[to]) - vector_of(mesh.vertices[from]));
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
