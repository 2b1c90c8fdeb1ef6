// Generated surfaces for the demo, the tests and the benchmarks.
#pragma once

#include <cstdint>
#include <functional>
#include <random>

#include "host/mesh/raw_mesh.h"

namespace shapedex::shapes {

/// The same numbers from the same seed with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : bits_(seed) {}

  double between(double low, double high) {
    return low + (high - low) * 0x1p-53 * static_cast<double>(bits_() >> 11);
  }
  std::size_t below(std::size_t count) { return bits_() % count; }

 private:
  std::mt19937_64 bits_;
};

/// Adds a grid of quads over u and v from 0 to 1.
void add_patch(RawMesh& mesh, std::uint32_t u_cells, std::uint32_t v_cells,
               const std::function<Vertex(double u, double v)>& point);

/// Adds a surface of revolution about z. `profile(t)` is a radius and a height.
void add_lathed(RawMesh& mesh, std::uint32_t cells,
                const std::function<std::array<double, 2>(double t)>& profile);

void add_box(RawMesh& mesh, const Vertex& centre, const Vertex& sides, std::uint32_t cells);
void add_ellipsoid(RawMesh& mesh, const Vertex& centre, const Vertex& radii, std::uint32_t cells);

RawMesh box(const Vertex& sides, std::uint32_t cells);
RawMesh sphere(std::uint32_t cells);
RawMesh plate(double width, double height, std::uint32_t cells);

/// A smooth closed shape with three distinct axes and no symmetry, of about this many triangles.
RawMesh blob(std::uint64_t seed, std::size_t triangles);

}  // namespace shapedex::shapes
