#include "host/mesh/scenes/scene.h"

#include <fmt/core.h>

#include <memory>
#include <utility>

#include "host/mesh/huge_pages.h"
#include "host/mesh/prepare.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

void check_triangle_count(std::uint64_t triangles) {
  if (triangles > kMaxSceneTriangles) {
    throw DataError(
        fmt::format("with its instances it has over {} triangles, the limit", kMaxSceneTriangles));
  }
}

void check_node_count(std::uint64_t nodes) {
  if (nodes > kMaxSceneNodes) {
    throw DataError(
        fmt::format("with its instances it has over {} nodes, the limit", kMaxSceneNodes));
  }
}

void check_depth(std::size_t depth) {
  if (depth > kMaxNesting) {
    throw DataError(fmt::format("its nodes are nested over {} deep, the limit", kMaxNesting));
  }
}

// Else every instance would repeat them, without counting towards the limit.
void drop_unused_vertices(RawMesh& mesh) {
  if (mesh.vertices.size() <= mesh.faces.size()) return;
  std::vector<std::uint32_t> numbers(mesh.vertices.size(), UINT32_MAX);
  for (const auto& [a, b, c] : mesh.faces) numbers[a] = numbers[b] = numbers[c] = 0;
  std::uint32_t kept = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] != UINT32_MAX) mesh.vertices[numbers[i] = kept++] = mesh.vertices[i];
  }
  mesh.vertices.resize(kept);
  for (auto& face : mesh.faces) face = {numbers[face.a], numbers[face.b], numbers[face.c]};
}

}  // namespace

Scene::Node Scene::add_group() {
  entries_.emplace_back();
  return entries_.size() - 1;
}

Scene::Node Scene::add_mesh(std::uint64_t triangles, std::function<RawMesh()> load) {
  const Node node = add_group();
  entries_[node].totals.triangles = triangles;
  entries_[node].load = std::move(load);
  return node;
}

Scene::Node Scene::add_mesh(RawMesh mesh) {
  if (mesh.faces.empty() && !mesh.vertices.empty()) note_points_or_lines();
  const auto kept = std::make_shared<RawMesh>(std::move(mesh));
  return add_mesh(kept->faces.size(), [kept] { return std::move(*kept); });
}

void Scene::place(Node parent, Node child, const Transform& transform) {
  place_many(parent, child, 1, [transform](std::uint32_t /*copy*/) { return transform; });
}

void Scene::place_many(Node parent, Node child, std::uint32_t copies,
                       std::function<Transform(std::uint32_t)> transform_of) {
  check_node_count(++placements_);
  if (copies > 0) entries_[parent].children.push_back({child, copies, std::move(transform_of)});
}

const Scene::Totals& Scene::measure(Node node, std::size_t depth) {
  Entry& entry = entries_[node];
  if (entry.state == Entry::kOpen) throw DataError("a node of its scene contains itself");
  check_depth(depth + entry.totals.depth);
  if (entry.state == Entry::kMeasured) return entry.totals;
  entry.state = Entry::kOpen;
  for (const auto& [child, copies, transform_of] : entry.children) {
    const Totals& below = measure(child, depth + 1);
    if (below.triangles == 0) continue;
    entry.totals.depth = std::max(entry.totals.depth, below.depth + 1);
    check_triangle_count(entry.totals.triangles += copies * below.triangles);
    check_node_count(entry.totals.nodes += copies * below.nodes);
  }
  std::erase_if(entry.children, [&](const Placement& placed) {
    return entries_[placed.child].totals.triangles == 0;
  });
  entry.state = Entry::kMeasured;
  return entry.totals;
}

void Scene::count_uses(Node node, std::uint64_t uses) {
  entries_[node].uses_left += uses;
  for (const Placement& placed : entries_[node].children)
    count_uses(placed.child, uses * placed.copies);
}

void Scene::emit(Node node, const Transform& transform, RawMesh& out) {
  Entry& entry = entries_[node];
  for (const auto& [child, copies, transform_of] : entry.children) {
    for (std::uint32_t i = 0; i < copies; ++i) emit(child, transform * transform_of(i), out);
  }
  if (entry.load) {
    entry.mesh = std::exchange(entry.load, nullptr)();
    drop_unused_vertices(entry.mesh);
  }
  if (entry.mesh.faces.empty()) return;
  check_triangle_count(out.faces.size() + entry.mesh.faces.size());
  const std::size_t first_vertex = out.vertices.size();
  const std::size_t first_face = out.faces.size();
  const std::uint64_t all_faces = entries_[kRoot].totals.triangles;
  if (entry.totals.triangles == all_faces) {
    out = std::exchange(entry.mesh, {});
  } else {
    reserve_in_huge_pages(out.faces, all_faces);
    reserve_in_huge_pages(out.vertices, all_faces);
    out.vertices.insert(out.vertices.end(), entry.mesh.vertices.begin(), entry.mesh.vertices.end());
    out.faces.insert(out.faces.end(), entry.mesh.faces.begin(), entry.mesh.faces.end());
    if (--entry.uses_left == 0) entry.mesh = {};
  }
  for (Vertex& vertex : std::span(out.vertices).subspan(first_vertex)) {
    Eigen::Map<Eigen::Vector3d> point(vertex.data());
    point = transform * Eigen::Vector3d(point);
  }
  const bool mirrors = transform.linear().determinant() < 0;
  const auto offset = static_cast<std::uint32_t>(first_vertex);
  for (kernels::Face& face : std::span(out.faces).subspan(first_face)) {
    face = {face.a + offset, face.b + offset, face.c + offset};
    if (mirrors) std::swap(face.b, face.c);
  }
}

RawMesh Scene::flatten() && {
  if (measure(kRoot, 0).triangles == 0) refuse_faceless(has_points_or_lines_);
  count_uses(kRoot, 1);
  RawMesh out;
  emit(kRoot, Transform::Identity(), out);
  return out;
}

}  // namespace shapedex
