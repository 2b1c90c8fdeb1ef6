#include "tools/shapes/parts.h"

#include <cmath>
#include <numbers>

namespace shapedex::shapes {
namespace {

using std::numbers::pi;

// Closed, and with as many points as any loop that it is joined to.
using Loop = std::vector<Vertex>;

Vertex polar(double radius, double turns) {
  return {radius * std::cos(2 * pi * turns), radius * std::sin(2 * pi * turns), 0};
}

Loop loop_of(std::uint32_t points, const std::function<double(std::uint32_t)>& radius) {
  Loop loop;
  for (std::uint32_t i = 0; i < points; ++i)
    loop.push_back(polar(radius(i), static_cast<double>(i) / points));
  return loop;
}

Loop circle(std::uint32_t points, double radius) {
  return loop_of(points, [radius](std::uint32_t) { return radius; });
}

// With a corner on the x axis, and its sides at distance 1.
Loop polygon(std::uint32_t sides, std::uint32_t points_per_side) {
  return loop_of(sides * points_per_side, [&](std::uint32_t i) {
    const double along = static_cast<double>(i % points_per_side) / points_per_side;
    return 1 / std::cos((along - 0.5) * 2 * pi / sides);
  });
}

Loop at_height(Loop loop, double z) {
  for (Vertex& point : loop) point[2] = z;
  return loop;
}

void add_band(RawMesh& mesh, const Loop& from, const Loop& to) {
  const auto size = static_cast<std::uint32_t>(from.size());
  add_patch(mesh, size, 1,
            [&](double u, double v) { return (v == 0 ? from : to)[std::lround(u * size) % size]; });
}

void add_wall(RawMesh& mesh, const Loop& loop, double height) {
  add_band(mesh, loop, at_height(loop, height));
}

void add_top_and_bottom(RawMesh& mesh, const Loop& outer, const Loop& inner, double height) {
  add_band(mesh, inner, outer);
  add_band(mesh, at_height(outer, height), at_height(inner, height));
}

RawMesh bored(const Loop& outline, double bore, double height) {
  const Loop hole = circle(outline.size(), bore);
  RawMesh mesh;
  add_top_and_bottom(mesh, outline, hole, height);
  add_wall(mesh, outline, height);
  add_wall(mesh, hole, height);
  return mesh;
}

}  // namespace

RawMesh gear(std::uint32_t teeth, double bore, double height) {
  constexpr std::array kTooth{0.0, 0.0, 0.6, 1.0, 1.0, 0.6};
  const auto radius = [&](std::uint32_t i) {
    return 1 - (1 - kTooth[i % kTooth.size()]) * 4.5 / (teeth + 2);
  };
  return bored(loop_of(teeth * kTooth.size(), radius), bore, height);
}

RawMesh nut(std::uint32_t sides, double bore, double height) {
  return bored(polygon(sides, 8), bore, height);
}

RawMesh flange(std::uint32_t holes, double hole_share, double bore, double height) {
  constexpr std::uint32_t kArc = 12;
  const double middle = (1 + bore) / 2;
  const double hole_radius = hole_share * std::min(1 - middle, middle * std::sin(pi / holes));
  RawMesh mesh;
  for (std::uint32_t hole = 0; hole < holes; ++hole) {
    Loop sector;
    for (std::uint32_t i = 0; i <= 2 * kArc + 1; ++i) {
      const std::uint32_t step = hole * kArc + (i <= kArc ? i : 2 * kArc + 1 - i);
      sector.push_back(polar(i <= kArc ? 1 : bore, static_cast<double>(step) / (holes * kArc)));
    }
    const Vertex centre = polar(middle, (hole + 0.5) / holes);
    Loop rim;
    for (const auto [x, y, z] : sector) {
      const double scale = hole_radius / std::hypot(x - centre[0], y - centre[1]);
      rim.push_back({centre[0] + scale * (x - centre[0]), centre[1] + scale * (y - centre[1]), z});
    }
    add_top_and_bottom(mesh, sector, rim, height);
    add_wall(mesh, rim, height);
  }
  add_wall(mesh, circle(holes * kArc, 1), height);
  add_wall(mesh, circle(holes * kArc, bore), height);
  return mesh;
}

RawMesh drilled_cube(double radius, double depth) {
  const Loop hole = circle(32, radius);
  const std::array loops{at_height(polygon(4, 8), 1), at_height(hole, 1),
                         at_height(hole, 1 - depth), at_height(circle(32, 0), 1 - depth)};
  RawMesh mesh;
  for (int face = 0; face < 6; ++face) {
    const auto placed = [face](Loop loop) {
      for (Vertex& point : loop) {
        const auto [x, y, z] = point;
        point[face % 3] = (x - y) / std::numbers::sqrt2;
        point[(face + 1) % 3] = (x + y) / std::numbers::sqrt2;
        point[(face + 2) % 3] = face < 3 ? z : -z;
      }
      return loop;
    };
    for (std::size_t i = 0; i + 1 < loops.size(); ++i)
      add_band(mesh, placed(loops[i]), placed(loops[i + 1]));
  }
  return mesh;
}

RawMesh symmetric_part(std::size_t number, Random& random) {
  const auto count = static_cast<std::uint32_t>(random.below(120));
  const double first = random.between(0, 1);
  const double second = random.between(0, 1);
  const double third = random.between(0, 1);
  switch (number % 4) {
    case 0:
      return gear(10 + count, 0.1 + 0.4 * first, 0.1 + 0.6 * second);
    case 1:
      return nut(4 + 2 * (count % 3), 0.4 + 0.4 * first, 0.4 + 1.6 * second);
    case 2:
      return flange(4 + count % 15, 0.3 + 0.4 * third, 0.2 + 0.3 * first, 0.08 + 0.3 * second);
    default:
      return drilled_cube(0.15 + 0.35 * first, 0.1 + 0.35 * second);
  }
}

}  // namespace shapedex::shapes
