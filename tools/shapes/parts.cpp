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

RawMesh bolt(double shank_radius, double length) {
  const Loop head = polygon(6, 8);
  const Loop shank = circle(head.size(), shank_radius);
  const Loop axis = circle(head.size(), 0);
  const std::array loops{axis,
                         head,
                         at_height(head, 1),
                         at_height(shank, 1),
                         at_height(shank, 1 + length),
                         at_height(axis, 1 + length)};
  RawMesh mesh;
  for (std::size_t i = 0; i + 1 < loops.size(); ++i) add_band(mesh, loops[i], loops[i + 1]);
  return mesh;
}

RawMesh drilled_plate(std::uint32_t columns, std::uint32_t rows, std::uint32_t holes, double radius,
                      double height) {
  const auto placed = [](Loop loop, std::uint32_t column, std::uint32_t row) {
    for (Vertex& point : loop) {
      const auto [x, y, z] = point;
      point = {2.0 * column + 1 + (x - y) / std::numbers::sqrt2,
               2.0 * row + 1 + (x + y) / std::numbers::sqrt2, z};
    }
    return loop;
  };
  RawMesh mesh;
  for (std::uint32_t cell = 0; cell < columns * rows; ++cell) {
    const Loop hole = placed(circle(16, cell < holes ? radius : 0), cell % columns, cell / columns);
    add_top_and_bottom(mesh, placed(polygon(4, 4), cell % columns, cell / columns), hole, height);
    if (cell < holes) add_wall(mesh, hole, height);
  }
  const double width = 2.0 * columns;
  const double depth = 2.0 * rows;
  add_wall(mesh, {{0, 0, 0}, {width, 0, 0}, {width, depth, 0}, {0, depth, 0}}, height);
  return mesh;
}

RawMesh embossed(RawMesh mesh, const Vertex& place, double letter, double relief) {
  const auto add_stroke = [&](double x, double width, double length) {
    add_box(mesh, {place[0] + x * letter, place[1], place[2] + relief / 2},
            {width * letter, length * letter, relief}, 1);
  };
  for (const double x : {-0.5, 0.0, 0.5}) add_stroke(x, 0.15, 1);
  add_stroke(-0.25, 0.35, 0.15);
  return mesh;
}

RawMesh bracket(const Vertex& arms, double thickness) {
  RawMesh mesh;
  for (int axis = 0; axis < 3; ++axis) {
    Vertex centre{};
    Vertex sides{thickness, thickness, thickness};
    centre[axis] = (thickness + arms[axis]) / 2;
    sides[axis] = arms[axis];
    add_box(mesh, centre, sides, 1);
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
