#pragma once

#include "host/mesh/raw_mesh.h"

namespace shapedex::testing {

/// Twelve triangles that face outward. The first two are its bottom.
inline RawMesh box(const Vertex& low, const Vertex& high) {
  RawMesh mesh;
  for (int corner = 0; corner < 8; ++corner) {
    const auto at = [&](int axis) { return (corner >> axis & 1) == 0 ? low[axis] : high[axis]; };
    mesh.vertices.push_back({at(0), at(1), at(2)});
  }
  using Quad = std::array<std::uint32_t, 4>;
  for (const Quad& side : {Quad{0, 2, 3, 1}, Quad{4, 5, 7, 6}, Quad{0, 1, 5, 4}, Quad{2, 6, 7, 3},
                           Quad{0, 4, 6, 2}, Quad{1, 3, 7, 5}}) {
    mesh.add_polygon(side);
  }
  return mesh;
}

inline RawMesh joined(RawMesh mesh, const RawMesh& more) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  mesh.vertices.insert(mesh.vertices.end(), more.vertices.begin(), more.vertices.end());
  for (const auto& [a, b, c] : more.faces) mesh.faces.push_back({first + a, first + b, first + c});
  return mesh;
}

}  // namespace shapedex::testing
