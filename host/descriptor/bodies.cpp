#include "host/descriptor/bodies.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/align/disjoint_sets.h"
#include "kernels/contexts/sampling.h"
#include "kernels/math/scalar.h"

namespace shapedex {
namespace {

using kernels::Face;
using kernels::MeshView;
using Vec3 = kernels::math::Vec3<double>;

// Specks together have at most this share of the area, as one a twentieth as long as the model has.
constexpr double kSpeckShare = 0.0025;
// In radii of the sphere around the rest, from its centre: a whole diameter clear of it.
constexpr double kSpeckDistance = 3;
// Bodies are far apart if their centres spread this many times as far as their radii add up to. Two
// equal ones are then about eight lengths apart, and three pixels long.
constexpr double kFarApart = 5;

constexpr std::uint32_t kNone = UINT32_MAX;

Vec3 vector_of(const kernels::Point& p) { return {p.x, p.y, p.z}; }
double squared(const Vec3& v) { return dot(v, v); }

// Exact integrals over some triangles, so they do not depend on how a surface was cut up.
struct Mass {
  double area = 0;
  Vec3 centre{};
  double inertia = 0;  // Of the squared distance from the centre.

  void add(const Mass& other) {
    const Vec3 offset = other.centre - centre;
    const double share = other.area / (area + other.area);
    inertia += other.inertia + squared(offset) * area * share;
    centre = centre + offset * share;
    area += other.area;
  }
  [[nodiscard]] double radius() const { return std::sqrt(inertia / area); }
};

// None for a line that rounding has bent, which has no surface and joins nothing.
std::optional<Mass> mass_of(const MeshView& mesh, Face face) {
  const auto t = kernels::math::triangle_at<double>(mesh.vertices.data(), face);
  const double edges = squared(t.b - t.a) + squared(t.c - t.b) + squared(t.a - t.c);
  const double area = length(cross(t.b - t.a, t.c - t.a)) / 2;
  if (!(area > 1e-6 * edges)) return std::nullopt;
  return Mass{area, (t.a + t.b + t.c) * (1.0 / 3), area * edges / 36};
}

// Triangles that hang together by their vertices.
struct Body : Mass {
  std::uint32_t number = 0;
  double reach = 0;  // To its farthest vertex.
  Vec3 shift{};      // How far it has been moved.
};

struct Bodies {
  std::vector<Body> all;
  std::vector<std::uint32_t> of_vertex;  // kNone for one that only lines use.
};

Bodies bodies_of(const MeshView& mesh) {
  align::DisjointSets sets(mesh.vertices.size());
  for (const Face face : mesh.faces) {
    if (!mass_of(mesh, face)) continue;
    for (const std::uint32_t other : {face.b, face.c}) sets.join(face.a, other);
  }
  Bodies bodies{{}, std::vector(mesh.vertices.size(), kNone)};
  for (const Face face : mesh.faces) {
    const std::optional<Mass> mass = mass_of(mesh, face);
    if (!mass) continue;
    std::uint32_t& number = bodies.of_vertex[sets.find(face.a)];
    if (number == kNone) {
      number = bodies.all.size();
      bodies.all.emplace_back().number = number;
    }
    bodies.all[number].add(*mass);
  }
  for (std::uint32_t i = 0; i < mesh.vertices.size(); ++i) {
    const std::uint32_t number = bodies.of_vertex[i] = bodies.of_vertex[sets.find(i)];
    if (number == kNone) continue;
    Body& body = bodies.all[number];
    body.reach = std::max(body.reach, length(vector_of(mesh.vertices[i]) - body.centre));
  }
  return bodies;
}

Mass total_of(std::span<const Body> bodies) {
  Mass total;
  for (const Body& body : bodies) total.add(body);
  return total;
}

// Returns the radius of a sphere around all that is not a speck.
double drop_distant_specks(std::vector<Body>& bodies) {
  const Mass whole = total_of(bodies);
  Vec3 centre = whole.centre;
  const auto gap = [&](const Body& body) { return length(body.centre - centre) - body.reach; };
  std::size_t core = 0;
  // A speck far enough away pulls the centre out of the model, and hides a nearer speck.
  for (int round = 0; round < 3; ++round) {
    std::ranges::sort(bodies, {}, gap);
    core = bodies.size();
    for (double left = kSpeckShare * whole.area; (left -= bodies[core - 1].area) > 0;) --core;
    centre = total_of(std::span(bodies).first(core)).centre;
  }
  double radius = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    // The links of a thin chain belong to the model, however far it leads.
    if (i < core || gap(bodies[i]) <= radius)
      radius = std::max(radius, gap(bodies[i]) + 2 * bodies[i].reach);
  }
  std::erase_if(bodies, [&](const Body& body) { return gap(body) > kSpeckDistance * radius; });
  return radius;
}

// Bodies that move as one, such as the loose pieces of a part.
struct Groups {
  std::vector<Mass> masses;
  std::vector<std::size_t> of_body;
};

// Each joins the first group that began within `link` of it. None if that makes too many.
Groups grouped(std::span<const Body> bodies, double link) {
  constexpr std::size_t kMostSearched = 256;
  Groups groups;
  std::vector<Vec3> firsts;
  for (const Body& body : bodies) {
    const auto is_near = [&](const Vec3& p) { return squared(p - body.centre) < link * link; };
    const std::size_t group =
        link > 0 ? std::ranges::find_if(firsts, is_near) - firsts.begin() : firsts.size();
    if (link > 0 && group == kMostSearched) return {};
    if (group == firsts.size()) {
      firsts.push_back(body.centre);
      groups.masses.emplace_back();
    }
    groups.masses[group].add(body);
    groups.of_body.push_back(group);
  }
  return groups;
}

// Keeps the directions between the groups, and the ratios of their distances.
bool gather(std::span<Body> bodies, const Groups& groups) {
  Mass centres;
  double radii = 0;
  for (const Mass& group : groups.masses) {
    centres.add({1, group.centre, 0});
    radii += group.radius();
  }
  if (groups.masses.size() < 2 || !(centres.radius() > kFarApart * radii)) return false;
  // Two equal bodies end up nearly touching, and a little farther apart the farther they were.
  const double spread = radii * (1 + 0.03 * std::log2(centres.radius() / (kFarApart * radii)));
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Vec3 shift = (groups.masses[groups.of_body[i]].centre - centres.centre) *
                       (spread / centres.radius() - 1);
    bodies[i].centre = bodies[i].centre + shift;
    bodies[i].shift = bodies[i].shift + shift;
  }
  return true;
}

// Takes the coarsest groups that are far apart, if any are.
bool gather(std::vector<Body>& bodies) {
  std::ranges::stable_sort(bodies, std::greater(), &Body::area);
  double extent = 0;
  for (const Body& body : bodies) extent = std::max(extent, length(body.centre - bodies[0].centre));
  if (extent < kFarApart * bodies[0].radius()) return false;
  for (int halvings = 2; halvings <= 16; halvings += 2) {
    if (gather(bodies, grouped(bodies, std::ldexp(extent, -halvings)))) return true;
  }
  return gather(bodies, grouped(bodies, 0));
}

double farthest_vertex(const MeshView& mesh, const Vec3& from) {
  double farthest = 0;
  for (const kernels::Point& vertex : mesh.vertices)
    farthest = std::max(farthest, squared(vector_of(vertex) - from));
  return std::sqrt(farthest);
}

PreparedMesh rebuilt(const MeshView& mesh, const Bodies& bodies, std::size_t numbers) {
  std::vector<const Body*> kept(numbers);
  for (const Body& body : bodies.all) kept[body.number] = &body;
  const auto body_of = [&](std::size_t vertex) {
    return bodies.of_vertex[vertex] == kNone ? nullptr : kept[bodies.of_vertex[vertex]];
  };
  RawMesh raw;
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
    const Vec3 p = vector_of(mesh.vertices[i]) + (body_of(i) ? body_of(i)->shift : Vec3{});
    raw.vertices.push_back({p.x, p.y, p.z});
  }
  for (const Face face : mesh.faces) {
    if (body_of(face.a) && mass_of(mesh, face)) raw.faces.push_back(face);
  }
  PreparedMesh result = prepare(std::move(raw));
  // The given rounding is that of the farthest coordinate, and to scale would make a line of every
  // triangle. What remains is float32's step in the given mesh.
  result.rounding = std::max<float>(mesh.rounding, std::min(0x1p-24 / result.unit, 2e-4));
  return result;
}

}  // namespace

// A distant speck lies beyond three mean radii, and bodies far apart have little area.
bool may_be_scattered(const MeshView& mesh, const kernels::Pose& pose) {
  const auto [x, y, z] = pose.centre;
  return pose.area < 3 * pose.radius * pose.radius ||
         farthest_vertex(mesh, {x, y, z}) > 0.95 * kSpeckDistance * pose.radius;
}

std::optional<StandIn> drawn_together(const MeshView& mesh) {
  Bodies bodies = bodies_of(mesh);
  const std::size_t numbers = bodies.all.size();
  if (numbers == 0) return std::nullopt;
  const double radius = drop_distant_specks(bodies.all);
  // A speck that rounding has flattened is no body, but its vertices still set the mesh's scale.
  constexpr double kFlattenedBeyond = 100;
  const bool has_specks = bodies.all.size() < numbers ||
                          farthest_vertex(mesh, bodies.all[0].centre) > kFlattenedBeyond * radius;
  // A group may itself be bodies that are far apart.
  constexpr int kMostRounds = 8;
  int rounds = 0;
  while (rounds < kMostRounds && gather(bodies.all)) ++rounds;
  if (!has_specks && rounds == 0) return std::nullopt;
  return StandIn{rebuilt(mesh, bodies, numbers), rounds > 0};
}

PreparedMesh as_beads(const MeshView& mesh) {
  constexpr std::size_t kBeads = 1024;
  const std::vector<kernels::Point> points = kernels::contexts::sample_by_area(mesh, kBeads, 0);
  Mass cloud;
  for (const kernels::Point& point : points) cloud.add({1, vector_of(point), 0});
  const double size = std::max(0.05 * cloud.radius(), 1e-6);  // About a pixel.
  RawMesh raw;
  for (const auto [x, y, z] : points) {
    const auto first = static_cast<std::uint32_t>(raw.vertices.size());
    for (int corner = 0; corner < 6; ++corner)
      raw.vertices.emplace_back(Vertex{x, y, z})[corner / 2] += corner % 2 == 0 ? size : -size;
    for (std::uint32_t i = 0; i < 8; ++i)
      raw.faces.push_back({first + i % 2, first + 2 + i / 2 % 2, first + 4 + i / 4});
  }
  return prepare(std::move(raw));
}

bool may_need_stand_in(const MeshView& mesh) {
  const double width = std::max(2.0 * mesh.rounding, 1e-5);  // Over what is drawn as a line.
  const auto is_thin = [&](Face face) {
    return squared_widths(kernels::math::triangle_at<double>(mesh.vertices.data(), face), width) <
           1;
  };
  return std::ranges::all_of(mesh.faces, is_thin) || drawn_together(mesh);
}

}  // namespace shapedex
