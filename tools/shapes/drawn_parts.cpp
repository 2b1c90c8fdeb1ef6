#include "tools/shapes/drawn_parts.h"

#include <array>
#include <cmath>
#include <numbers>

namespace shapedex::shapes {
namespace {

using std::numbers::pi;
using Flat = std::array<double, 2>;

double angle_of(double segment, const Faceting& faceting) {
  return 2 * pi * (std::fmod(segment, faceting.segments) + faceting.phase) / faceting.segments;
}

void add_triangle(RawMesh& mesh, const Vertex& a, const Vertex& b, const Vertex& c) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  mesh.vertices.insert(mesh.vertices.end(), {a, b, c});
  mesh.faces.push_back({first, first + 1, first + 2});
}

// Of radii and heights.
RawMesh revolved(const std::vector<Flat>& profile, const Faceting& faceting) {
  RawMesh mesh;
  const std::uint32_t steps = profile.size() - 1;
  add_patch(mesh, faceting.segments, steps, [&](double u, double v) -> Vertex {
    const auto [radius, height] = profile[std::lround(v * steps)];
    const double angle = angle_of(std::round(u * faceting.segments), faceting);
    return {radius * std::cos(angle), radius * std::sin(angle), height};
  });
  return mesh;
}

// Makes a solid of a flat outline's triangles and sides.
struct Extruder {
  void add_cap(const Flat& a, const Flat& b, const Flat& c) {
    add_triangle(mesh, at(a, height), at(b, height), at(c, height));
    add_triangle(mesh, at(a, 0), at(c, 0), at(b, 0));
  }
  void add_wall(const Flat& from, const Flat& to) {
    add_triangle(mesh, at(from, 0), at(to, 0), at(to, height));
    add_triangle(mesh, at(from, 0), at(to, height), at(from, height));
  }
  static Vertex at(const Flat& point, double z) { return {point[0], point[1], z}; }

  double height;
  RawMesh mesh{};
};

// Each chord is joined to the corner that it faces. The corners run anticlockwise from the one at
// the greatest x and y.
void add_around(Extruder& solid, const std::array<Flat, 4>& corners, const Hole& hole,
                const Faceting& faceting) {
  const auto rim = [&](std::uint32_t i) -> Flat {
    const double angle = angle_of(i, faceting);
    return {hole.x + hole.radius * std::cos(angle), hole.y + hole.radius * std::sin(angle)};
  };
  const auto faced = [&](std::uint32_t chord) {
    return corners[static_cast<int>(angle_of(chord + 0.5, faceting) / (pi / 2)) % 4];
  };
  for (std::uint32_t i = 0; i < faceting.segments; ++i) {
    solid.add_cap(rim(i), faced(i), rim(i + 1));
    solid.add_wall(rim(i + 1), rim(i));
    if (faced(i) != faced(i + 1)) solid.add_cap(rim(i + 1), faced(i), faced(i + 1));
  }
}

}  // namespace

RawMesh holed_plate(const Vertex& sides, const std::vector<Hole>& holes, const Faceting& faceting) {
  if (holes.empty()) {
    RawMesh blank;
    add_box(blank, {sides[0] / 2, sides[1] / 2, sides[2] / 2}, sides, 1);
    return blank;
  }
  Extruder solid{sides[2]};
  double left = 0;
  for (std::size_t i = 0; i < holes.size(); ++i) {
    const double right =
        i + 1 == holes.size()
            ? sides[0]
            : (holes[i].x + holes[i].radius + holes[i + 1].x - holes[i + 1].radius) / 2;
    add_around(solid, {{{right, sides[1]}, {left, sides[1]}, {left, 0}, {right, 0}}}, holes[i],
               faceting);
    solid.add_wall({left, 0}, {right, 0});
    solid.add_wall({right, sides[1]}, {left, sides[1]});
    left = right;
  }
  solid.add_wall({0, sides[1]}, {0, 0});
  solid.add_wall({sides[0], 0}, {sides[0], sides[1]});
  return solid.mesh;
}

RawMesh tube(double radius, double wall, double length, const Faceting& faceting) {
  const double bore = radius - wall;
  return revolved({{bore, 0}, {radius, 0}, {radius, length}, {bore, length}, {bore, 0}}, faceting);
}

RawMesh cup(double radius, double wall, double height, double fillet, const Faceting& faceting) {
  std::vector<Flat> profile{{0, 0}};
  const std::uint32_t steps = (faceting.segments + 3) / 4;
  for (std::uint32_t i = 0; i <= steps; ++i) {
    const double angle = pi / 2 * i / steps;
    profile.push_back({radius - fillet * (1 - std::sin(angle)), fillet * (1 - std::cos(angle))});
  }
  const double bore = radius - wall;
  profile.insert(profile.end(), {{radius, height}, {bore, height}, {bore, wall}, {0, wall}});
  return revolved(profile, faceting);
}

}  // namespace shapedex::shapes
