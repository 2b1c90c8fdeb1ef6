#include "tools/shapes/solids.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace shapedex::shapes {
namespace {

using std::numbers::pi;

Vertex on_sphere(double u, double v) {
  const double ring = v == 1 ? 0 : std::sin(pi * v);
  const double turn = u == 1 ? 0 : 2 * pi * u;
  return {ring * std::cos(turn), ring * std::sin(turn), std::cos(pi * v)};
}

}  // namespace

void add_patch(RawMesh& mesh, std::uint32_t u_cells, std::uint32_t v_cells,
               const std::function<Vertex(double, double)>& point) {
  for (std::uint32_t i = 0; i <= u_cells; ++i) {
    for (std::uint32_t j = 0; j <= v_cells; ++j) {
      const auto last = static_cast<std::uint32_t>(mesh.vertices.size());
      mesh.vertices.push_back(
          point(static_cast<double>(i) / u_cells, static_cast<double>(j) / v_cells));
      if (i == 0 || j == 0) continue;
      const std::uint32_t behind = last - v_cells - 1;
      mesh.faces.push_back({behind - 1, last - 1, last});
      mesh.faces.push_back({behind - 1, last, behind});
    }
  }
}

void add_lathed(RawMesh& mesh, std::uint32_t cells,
                const std::function<std::array<double, 2>(double)>& profile) {
  add_patch(mesh, cells, cells, [&](double u, double v) -> Vertex {
    const auto [radius, height] = profile(v);
    const Vertex around = on_sphere(u, 0.5);
    return {radius * around[0], radius * around[1], height};
  });
}

void add_box(RawMesh& mesh, const Vertex& centre, const Vertex& sides, std::uint32_t cells) {
  for (int face = 0; face < 6; ++face) {
    add_patch(mesh, cells, cells, [&](double u, double v) {
      const Vertex local{face < 3 ? 0.0 : 1.0, u, v};
      Vertex point;
      for (int axis = 0; axis < 3; ++axis)
        point[axis] = centre[axis] + sides[axis] * (local[(axis + face) % 3] - 0.5);
      return point;
    });
  }
}

void add_ellipsoid(RawMesh& mesh, const Vertex& centre, const Vertex& radii, std::uint32_t cells) {
  add_patch(mesh, cells, cells, [&](double u, double v) {
    Vertex point = on_sphere(u, v);
    for (int axis = 0; axis < 3; ++axis) point[axis] = centre[axis] + radii[axis] * point[axis];
    return point;
  });
}

RawMesh box(const Vertex& sides, std::uint32_t cells) {
  RawMesh mesh;
  add_box(mesh, {}, sides, cells);
  return mesh;
}

RawMesh sphere(std::uint32_t cells) {
  RawMesh mesh;
  add_ellipsoid(mesh, {}, {1, 1, 1}, cells);
  return mesh;
}

RawMesh plate(double width, double height, std::uint32_t cells) {
  RawMesh mesh;
  add_patch(mesh, cells, cells, [&](double u, double v) {
    return Vertex{width * u, height * v, 0};
  });
  return mesh;
}

RawMesh blob(std::uint64_t seed, std::size_t triangles) {
  Random random(seed);
  const Vertex radii{random.between(1.8, 2.6), random.between(1.1, 1.4), random.between(0.5, 0.8)};
  std::array<std::array<double, 4>, 3> waves{};
  for (auto& wave : waves)
    std::generate(wave.begin(), wave.end(), [&] { return random.between(-4, 4); });
  const auto cells =
      static_cast<std::uint32_t>(std::max(3.0, std::sqrt(static_cast<double>(triangles) / 2)));
  RawMesh mesh;
  add_patch(mesh, cells, cells + 1, [&](double u, double v) {
    Vertex point = on_sphere(u, v);
    double swell = 1;
    for (const auto& [x, y, z, phase] : waves)
      swell += 0.1 * std::sin(x * point[0] + y * point[1] + z * point[2] + phase);
    for (int axis = 0; axis < 3; ++axis) point[axis] *= swell * radii[axis];
    return point;
  });
  return mesh;
}

}  // namespace shapedex::shapes
