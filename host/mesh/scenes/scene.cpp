#include "host/mesh/scenes/scene.h"

#include <fmt/core.h>

#include <memory>
#include <utility>

#include "host/mesh/flaws.h"
#include "host/mesh/huge_pages.h"
#include "host/mesh/prepare.h"
#include "host/mesh/solids/subtract.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

constexpr std::size_t kLongestObjectName = 256;  // Each of a million sizes of a node has a copy.

void check_total(std::uint64_t total, std::uint64_t limit, std::string_view what) {
  if (total > limit)
    throw DataError(fmt::format("with its instances it has over {} {}, the limit", limit, what));
}

// Every instance would repeat unused vertices, without counting towards the limit.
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
  if (mesh.faces.empty() && !mesh.vertices.empty()) note_points();
  const auto kept = std::make_shared<RawMesh>(std::move(mesh));
  return add_mesh(kept->faces.size(), [kept] { return std::move(*kept); });
}

void Scene::place(Node parent, Node child, const Transform& transform) {
  place_many(parent, child, 1, [transform](std::uint32_t /*copy*/) { return transform; });
}

void Scene::place_many(Node parent, Node child, std::uint32_t copies,
                       std::function<Transform(std::uint32_t)> transform_of) {
  check_total(++placements_, kMaxSceneNodes, "nodes");
  if (copies > 0) entries_[parent].children.push_back({child, copies, std::move(transform_of)});
}

void Scene::cut_out(Node parent, Node child, const Transform& transform) {
  place(parent, child, transform);
  entries_[parent].children.back().is_negative = entries_[parent].has_cuts = has_cuts_ = true;
  mark_object(parent, {});  // Its children merge, and so cannot be objects.
}

void Scene::mark_object(Node node, std::string_view name) {
  entries_[node].is_object = true;
  if (!name.empty()) names_.try_emplace(node, name);
}

const Scene::Totals& Scene::measure(Node node, std::size_t depth) {
  Entry& entry = entries_[node];
  if (entry.state == Entry::kOpen) throw DataError("a node of its scene contains itself");
  if (depth + entry.totals.depth > kMaxNesting)
    throw DataError(fmt::format("its nodes are nested over {} deep, the limit", kMaxNesting));
  if (entry.state == Entry::kMeasured) return entry.totals;
  entry.state = Entry::kOpen;
  for (const Placement& placed : entry.children) {
    const Totals& below = measure(placed.child, depth + 1);
    if (below.triangles == 0) continue;
    entry.totals.depth = std::max(entry.totals.depth, below.depth + 1);
    check_total(entry.totals.triangles += placed.copies * below.triangles, kMaxSceneTriangles,
                "triangles");
    check_total(entry.totals.nodes += placed.copies * below.nodes, kMaxSceneNodes, "nodes");
  }
  std::erase_if(entry.children, [&](const Placement& placed) {
    return entries_[placed.child].totals.triangles == 0;
  });
  entry.state = Entry::kMeasured;
  return entry.totals;
}

void Scene::count_uses(Node node, std::uint64_t uses) {
  Entry& entry = entries_[node];
  const bool is_first_use = entry.uses_left == 0;
  entry.uses_left += uses;
  if (entry.has_cuts && !is_first_use) return;
  for (const Placement& placed : entry.children)
    count_uses(placed.child, (entry.has_cuts ? 1 : uses) * placed.copies);
}

RawMesh Scene::apply_cuts(const std::vector<Placement>& children) {
  std::vector<Operand> operands;
  for (const Placement& placed : children) {
    for (std::uint32_t i = 0; i < placed.copies; ++i) {
      operands.push_back({{}, placed.is_negative});
      emit(placed.child, placed.transform_of(i), entries_[placed.child].totals.triangles,
           operands.back().mesh);
    }
  }
  return subtract(std::move(operands));
}

void Scene::note_instance(Node node, const Transform& transform, std::size_t first_face,
                          std::size_t end_face) {
  // Turning changes none of these. Instances that rounding parts here meet again in parts.cpp.
  const Eigen::Matrix3d squares = transform.linear().transpose() * transform.linear();
  const double size = squares.trace();
  if (end_face == first_face || !std::isnormal(size)) return;
  const auto rounded = [](double value) { return std::floor(value * 1e5 + 0.43); };
  const auto share = [&](int i, int j) { return rounded(squares(i, j) / size); };
  const double handedness = transform.linear().determinant() < 0 ? -1 : 1;
  const auto [known, is_new] =
      object_numbers_.try_emplace({node,
                                   {rounded(std::log(size)), handedness, share(0, 0), share(1, 1),
                                    share(0, 1), share(1, 2), share(0, 2)}},
                                  objects_.size());
  if (is_new) {
    const auto name = names_.find(node);
    objects_.push_back({name != names_.end() ? name->second.substr(0, kLongestObjectName) : "",
                        static_cast<std::uint32_t>(first_face),
                        static_cast<std::uint32_t>(end_face), 0});
  }
  ++objects_[known->second].count;
}

void Scene::emit(Node node, const Transform& transform, std::uint64_t all_faces, RawMesh& out) {
  const bool was_in_object = is_in_object_;
  const std::size_t first_face = out.faces.size();
  is_in_object_ = was_in_object || entries_[node].is_object;
  emit_contents(node, transform, all_faces, out);
  if (is_in_object_ && !was_in_object) note_instance(node, transform, first_face, out.faces.size());
  is_in_object_ = was_in_object;
}

void Scene::emit_contents(Node node, const Transform& transform, std::uint64_t all_faces,
                          RawMesh& out) {
  Entry& entry = entries_[node];
  if (std::exchange(entry.has_cuts, false)) {
    entry.mesh = apply_cuts(std::exchange(entry.children, {}));
    drop_unused_vertices(entry.mesh);
  }
  for (const Placement& placed : entry.children) {
    for (std::uint32_t i = 0; i < placed.copies; ++i)
      emit(placed.child, transform * placed.transform_of(i), all_faces, out);
  }
  if (entry.load) {
    entry.mesh = std::exchange(entry.load, nullptr)();
    drop_unused_vertices(entry.mesh);
  }
  if (entry.mesh.faces.empty()) return;
  check_total(out.faces.size() + entry.mesh.faces.size(), kMaxSceneTriangles, "triangles");
  const std::size_t first_vertex = out.vertices.size();
  const std::size_t first_face = out.faces.size();
  const bool is_last_use = --entry.uses_left == 0;
  if (is_last_use && entry.totals.triangles == all_faces) {
    out = std::exchange(entry.mesh, {});
  } else {
    reserve_in_huge_pages(out.faces, all_faces);
    reserve_in_huge_pages(out.vertices, all_faces);
    out.vertices.insert(out.vertices.end(), entry.mesh.vertices.begin(), entry.mesh.vertices.end());
    out.faces.insert(out.faces.end(), entry.mesh.faces.begin(), entry.mesh.faces.end());
    if (is_last_use) entry.mesh = {};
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
  const std::uint64_t triangles = measure(kRoot, 0).triangles;
  if (triangles == 0) has_lines_ ? refuse_drawing() : refuse_faceless(has_points_);
  count_uses(kRoot, 1);
  RawMesh out;
  emit(kRoot, Transform::Identity(), triangles, out);
  if (out.faces.empty() && has_cuts_) throw DataError("its negative volumes leave no surface");
  out.objects = std::move(objects_);
  return out;
}

}  // namespace shapedex
