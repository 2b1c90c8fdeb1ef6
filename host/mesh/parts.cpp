#include "host/mesh/parts.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "host/mesh/parts/bodies.h"
#include "host/mesh/parts/congruence.h"
#include "host/mesh/parts/labels.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

// Of the file's area. A smaller sheet is no part, and a body with no more beside it is the whole.
constexpr double kNegligibleShare = 0.01;

// An object or a body, before it is compared with the others.
struct PartCandidate {
  std::string_view name;
  std::uint32_t count;
  std::span<const kernels::Face> faces;
  double area_step;
  std::array<double, 6> place{};  // Settles the order of those with one area.
};

// Steps of 0.1%. Their bounds are not round, so that the rounding of a sum does not move an area.
double step_of_area(double area) { return std::floor(1000 * std::log(area) + 0.37); }

// `numbers` has an entry for each vertex, which is UINT32_MAX before and after.
RawMesh cut_from(std::span<const Vertex> vertices, std::span<const kernels::Face> faces,
                 std::span<std::uint32_t> numbers) {
  RawMesh mesh;
  std::vector<std::uint32_t> used;
  const auto number = [&](std::uint32_t corner) {
    if (numbers[corner] == UINT32_MAX) {
      numbers[corner] = used.size();
      used.push_back(corner);
    }
    return numbers[corner];
  };
  mesh.faces.reserve(faces.size());
  for (const auto& [a, b, c] : faces) mesh.faces.push_back({number(a), number(b), number(c)});
  mesh.vertices.reserve(used.size());
  for (const std::uint32_t corner : used) {
    mesh.vertices.push_back(vertices[corner]);
    numbers[corner] = UINT32_MAX;
  }
  return mesh;
}

// The largest kMaxParts different ones, with their copies counted.
std::vector<PreparedPart> distinct_parts(std::vector<PartCandidate> candidates,
                                         std::span<const Vertex> vertices, double metres_per_unit) {
  std::ranges::stable_sort(candidates, [](const PartCandidate& a, const PartCandidate& b) {
    return std::tie(b.area_step, a.place) < std::tie(a.area_step, b.place);
  });
  std::vector<PreparedPart> parts;
  std::vector<std::optional<RigidShape>> shapes;
  std::vector<std::uint32_t> numbers(vertices.size(), UINT32_MAX);
  for (const PartCandidate& candidate : candidates) {
    const bool is_full = parts.size() == kMaxParts;
    if (is_full && candidate.area_step < step_of_area(parts.back().mesh.info.area) - 1) break;
    RawMesh raw = cut_from(vertices, candidate.faces, numbers);
    raw.metres_per_unit = metres_per_unit;
    PreparedMesh mesh;
    try {
      mesh = prepare(std::move(raw));
    } catch (const DataError&) {
      continue;  // It has no area. Any other flaw fails the whole.
    }
    std::optional<RigidShape> shape;
    const auto is_copy_of = [&](std::size_t part) {
      if (!RigidShape::may_be_copies(parts[part].mesh, mesh)) return false;
      if (!shape) shape.emplace(mesh);
      if (!shapes[part]) shapes[part].emplace(parts[part].mesh);
      return shapes[part]->is_copy(*shape);
    };
    std::size_t after = parts.size();
    while (after > 0 && !is_copy_of(after - 1)) --after;
    if (after > 0) {
      parts[after - 1].count += candidate.count;
      if (parts[after - 1].label.empty()) parts[after - 1].label = candidate.name;
    } else if (!is_full) {
      const Vertex centre = mesh.origin;
      parts.push_back({std::string(candidate.name), candidate.count, centre, std::move(mesh)});
      shapes.push_back(std::move(shape));
    }
  }
  return parts;
}

std::vector<PreparedPart> parts_from_objects(const RawMesh& raw) {
  std::vector<PartCandidate> candidates;
  for (const RawObject& object : raw.objects) {
    const auto faces = std::span(raw.faces).first(object.end_face).subspan(object.first_face);
    double area = 0;
    for (const auto& [a, b, c] : faces) {
      raw.check_corner(std::max({a, b, c}));
      const auto at = [&](std::uint32_t i) { return Eigen::Vector3d(raw.vertices[i].data()); };
      const double twice = (at(b) - at(a)).cross(at(c) - at(a)).norm();
      if (std::isfinite(twice)) area += twice / 2;
    }
    if (area > 0) candidates.push_back({object.name, object.count, faces, step_of_area(area)});
  }
  return distinct_parts(std::move(candidates), raw.vertices, raw.metres_per_unit);
}

std::vector<PreparedPart> parts_from_bodies(const PreparedMesh& whole,
                                            std::span<const Vertex> unrounded) {
  std::vector<ConnectedBody> bodies = connected_bodies(whole);
  const double scale = whole.unit * whole.unit;
  const double negligible = kNegligibleShare * whole.info.area / scale;
  std::erase_if(bodies, [&](const ConnectedBody& body) {
    return body.area == 0 || (body.is_sheet && body.area < negligible);
  });
  if (bodies.size() > 1) join_cavities(whole.vertices, bodies);
  if (bodies.empty()) return {};
  if (bodies.size() == 1 && whole.info.area / scale - bodies[0].area < negligible) return {};
  std::vector<PartCandidate> candidates;
  candidates.reserve(bodies.size());
  for (const ConnectedBody& body : bodies) {
    const Eigen::Vector3d low = body.box.min();
    const Eigen::Vector3d high = body.box.max();
    candidates.push_back({{},
                          1,
                          body.faces,
                          step_of_area(body.area * scale),
                          {low[0], low[1], low[2], high[0], high[1], high[2]}});
  }
  return distinct_parts(std::move(candidates), unrounded, whole.info.metres_per_unit);
}

}  // namespace

ParsedModel prepare_with_parts(RawMesh raw) {
  ParsedModel model;
  const auto is_several = [](const auto& list) {
    return list.size() > 1 || (list.size() == 1 && list[0].count > 1);
  };
  if (is_several(raw.objects)) model.parts = parts_from_objects(raw);
  if (is_several(model.parts)) {
    model.whole = prepare(std::move(raw));
  } else {
    std::vector<Vertex> unrounded;
    model.whole = prepare(std::move(raw), &unrounded);
    model.parts.clear();
    if (!model.whole.is_cloud()) model.parts = parts_from_bodies(model.whole, unrounded);
  }
  settle_labels(model.parts);
  return model;
}

}  // namespace shapedex
