#include "host/mesh/parts/bodies.h"

#include "host/io/sequences.h"
#include "host/mesh/closedness.h"

namespace shapedex {
namespace {

constexpr std::uint32_t kFewestBodyFaces = 4;

// For each vertex, the lowest-numbered one that it is joined to. Empty if that is always the first.
std::vector<std::uint32_t> roots_of(const PreparedMesh& mesh) {
  std::vector<std::uint32_t> parents = first_numbers(mesh.vertices.size());
  const auto root = [&](std::uint32_t vertex) {
    while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  for (const auto& [a, b, c] : mesh.faces) {
    // Two steps nearly always reach the root, and take no branch that could be mispredicted.
    const std::uint32_t first = root(parents[parents[a]]);
    const std::uint32_t second = root(parents[parents[b]]);
    const std::uint32_t third = root(parents[parents[c]]);
    parents[first] = parents[second] = parents[third] = parents[a] = parents[b] = parents[c] =
        std::min(first, std::min(second, third));
  }
  std::uint32_t highest = 0;
  for (std::uint32_t& parent : parents) highest = std::max(highest, parent = parents[parent]);
  if (highest == 0) parents.clear();
  return parents;
}

void measure_body(std::span<const kernels::Point> vertices, ConnectedBody& body) {
  std::uint64_t edges = 0;
  Eigen::Vector3d facing = Eigen::Vector3d::Zero();
  for (const kernels::Face face : body.faces) {
    const Eigen::Vector3d a = vector_of(vertices[face.a]);
    const Eigen::Vector3d b = vector_of(vertices[face.b]);
    const Eigen::Vector3d c = vector_of(vertices[face.c]);
    const Eigen::Vector3d normal = (b - a).cross(c - a) / 2;
    body.box.extend(a).extend(b).extend(c);
    body.area += normal.norm();
    body.volume += normal.dot(a) / 3;
    facing += normal;
    edges += hash_of_edges(face);
  }
  body.volume -= facing.dot(body.box.center()) / 3;
  body.is_closed = edges == 0;
  body.is_sheet = facing.norm() > 0.49 * body.area;  // A hemisphere has 0.5.
}

}  // namespace

std::vector<ConnectedBody> connected_bodies(const PreparedMesh& mesh) {
  const std::vector<std::uint32_t> roots = roots_of(mesh);
  if (roots.empty()) return {};
  // For each root, first the count of its faces and then the number of its body.
  std::vector<std::uint32_t> numbers(roots.size());
  for (const kernels::Face face : mesh.faces) ++numbers[roots[face.a]];
  std::vector<ConnectedBody> bodies;
  for (std::uint32_t& number : numbers) {
    const bool is_body = number >= kFewestBodyFaces;
    if (is_body) bodies.emplace_back().faces.reserve(number);
    number = is_body ? bodies.size() - 1 : UINT32_MAX;
  }
  for (const kernels::Face face : mesh.faces) {
    const std::uint32_t number = numbers[roots[face.a]];
    if (number != UINT32_MAX) bodies[number].faces.push_back(face);
  }
  for (ConnectedBody& body : bodies) measure_body(mesh.vertices, body);
  return bodies;
}

}  // namespace shapedex
