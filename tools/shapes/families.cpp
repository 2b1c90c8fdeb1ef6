#include "tools/shapes/families.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace shapedex::shapes {
namespace {

using std::cos;
using std::sin;
using std::numbers::pi;
using Profile = std::array<double, 2>;

// The side of each of some square patches that share a budget of triangles.
std::uint32_t cells(double triangles, double patches) {
  return static_cast<std::uint32_t>(
      std::max(patches < 6 ? 4.0 : 1.0, std::sqrt(triangles / patches / 2) + 0.5));
}

// A tube about the z axis, rising by `pitch` a turn.
void add_coil(RawMesh& mesh, double triangles, double turns, double thickness, double pitch) {
  const std::uint32_t around = cells(triangles / (4 * turns), 1);
  add_patch(mesh, static_cast<std::uint32_t>(4 * turns * around), around, [=](double u, double v) {
    const double radius = 1 + thickness * cos(2 * pi * v);
    return Vertex{radius * cos(2 * pi * turns * u), radius * sin(2 * pi * turns * u),
                  pitch * turns * u + thickness * sin(2 * pi * v)};
  });
}

void add_legged_top(RawMesh& mesh, Random& r, double width, double depth, std::uint32_t side) {
  const double height = r.between(0.8, 1.3);
  const double leg = r.between(0.06, 0.16);
  add_box(mesh, {}, {width, depth, r.between(0.05, 0.15)}, side);
  for (const double x : {-0.45, 0.45}) {
    for (const double y : {-0.45, 0.45})
      add_box(mesh, {x * width, y * depth, -height / 2}, {leg, leg, height}, side);
  }
}

RawMesh airplane(Random& r, double triangles) {
  RawMesh mesh;
  const std::uint32_t side = cells(triangles, 4);
  add_ellipsoid(mesh, {}, {1, r.between(0.08, 0.16), r.between(0.08, 0.16)}, side);
  add_ellipsoid(mesh, {r.between(-0.1, 0.3), 0, 0},
                {r.between(0.12, 0.25), r.between(0.7, 1.2), 0.02}, side);
  add_ellipsoid(mesh, {-0.85, 0, 0}, {0.08, r.between(0.25, 0.4), 0.015}, side);
  add_ellipsoid(mesh, {-0.85, 0, 0.15}, {0.1, 0.015, r.between(0.12, 0.25)}, side);
  return mesh;
}

RawMesh bottle(Random& r, double triangles) {
  const double height = r.between(4, 7);
  const double shoulder = r.between(0.5, 0.75);
  const double neck = r.between(0.25, 0.45);
  RawMesh mesh;
  add_lathed(mesh, cells(triangles, 1), [=](double t) {
    return Profile{t == 0 ? 0 : neck + (1 - neck) / (1 + std::exp(20 * (t - shoulder))),
                   height * t};
  });
  return mesh;
}

RawMesh bowl(Random& r, double triangles) {
  const double depth = r.between(0.4, 1);
  const double power = r.between(2, 4);
  RawMesh mesh;
  add_lathed(mesh, cells(triangles, 1), [=](double t) {
    return Profile{t, depth * std::pow(t, power)};
  });
  return mesh;
}

RawMesh bracket(Random& r, double triangles) {
  const double width = r.between(0.4, 0.9);
  const double height = r.between(0.6, 1.3);
  const double thickness = r.between(0.05, 0.2);
  RawMesh mesh;
  add_box(mesh, {0.5, 0, 0}, {1, width, thickness}, cells(triangles, 12));
  add_box(mesh, {0, 0, height / 2}, {thickness, width, height}, cells(triangles, 12));
  return mesh;
}

RawMesh chair(Random& r, double triangles) {
  const double depth = r.between(0.8, 1.2);
  const double back = r.between(0.8, 1.5);
  RawMesh mesh;
  add_legged_top(mesh, r, 1, depth, cells(triangles, 36));
  add_box(mesh, {0, depth / 2, back / 2}, {1, 0.08, back}, cells(triangles, 36));
  return mesh;
}

RawMesh dumbbell(Random& r, double triangles) {
  const double weight = r.between(0.25, 0.45);
  const double length = r.between(0.2, 0.4);
  RawMesh mesh;
  add_ellipsoid(mesh, {}, {1, 0.08, 0.08}, cells(triangles, 3));
  for (const double x : {-1.0, 1.0})
    add_ellipsoid(mesh, {x, 0, 0}, {length, weight, weight}, cells(triangles, 3));
  return mesh;
}

RawMesh gear(Random& r, double triangles) {
  const std::uint32_t teeth = 8 + r.below(12);
  const double hole = r.between(0.15, 0.45);
  const double thickness = r.between(0.15, 0.4);
  const auto steps = static_cast<std::uint32_t>(std::max(1.0, triangles / (32 * teeth)));
  RawMesh mesh;
  add_patch(mesh, 4 * teeth, 4 * steps, [=](double u, double v) {
    const double rim = std::lround(4 * teeth * u) % 4 < 2 ? 1 : 0.85;
    const auto ramp = [&](double from) { return std::clamp(4 * v - from, 0.0, 1.0); };
    const double radius = hole + (rim - hole) * (ramp(0) - ramp(2));
    return Vertex{radius * cos(2 * pi * u), radius * sin(2 * pi * u),
                  thickness * (ramp(1) - ramp(3))};
  });
  return mesh;
}

RawMesh pebble(Random& r, double triangles) {
  return blob(r.below(1'000'000'000), static_cast<std::size_t>(triangles));
}

RawMesh ring(Random& r, double triangles) {
  RawMesh mesh;
  add_coil(mesh, triangles, 1, r.between(0.1, 0.4), 0);
  return mesh;
}

RawMesh spring(Random& r, double triangles) {
  const double turns = r.between(3, 7);
  const double thickness = r.between(0.08, 0.2);
  RawMesh mesh;
  add_coil(mesh, triangles, turns, thickness, r.between(0.5, 1));
  return mesh;
}

RawMesh table(Random& r, double triangles) {
  const double width = r.between(1.6, 2.8);
  RawMesh mesh;
  add_legged_top(mesh, r, width, r.between(1, 1.5), cells(triangles, 30));
  return mesh;
}

RawMesh vase(Random& r, double triangles) {
  const double height = r.between(2.5, 4.5);
  const double belly = r.between(0.2, 0.5);
  const double waves = r.between(5, 8);
  RawMesh mesh;
  add_lathed(mesh, cells(triangles, 1), [=](double t) {
    return Profile{t == 0 ? 0 : 0.8 + belly * sin(waves * t), height * t};
  });
  return mesh;
}

}  // namespace

std::span<const Family> families() {
  static constexpr Family kFamilies[] = {
      {"airplane", airplane}, {"bottle", bottle},     {"bowl", bowl},   {"bracket", bracket},
      {"chair", chair},       {"dumbbell", dumbbell}, {"gear", gear},   {"pebble", pebble},
      {"ring", ring},         {"spring", spring},     {"table", table}, {"vase", vase}};
  return kFamilies;
}

}  // namespace shapedex::shapes
