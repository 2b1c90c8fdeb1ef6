#pragma once

#include <vector>

#include "host/mesh/raw_mesh.h"
#include "shapedex/mesh.h"

namespace shapedex {

/// A mesh as the kernels take it. A point p of it is `origin + unit * p` in the file.
struct PreparedMesh {
  std::vector<kernels::Point> vertices;
  std::vector<kernels::Face> faces;
  float rounding = 0;
  Vertex origin{};
  double unit = 1;
  MeshInfo info;

  [[nodiscard]] kernels::MeshView view() const { return {vertices, faces, rounding}; }
};

/// Checks a mesh, drops zero-area triangles and unused vertices, centres it in double precision
/// before narrowing it to float, and welds it. Throws a DataError if no surface is left.
PreparedMesh prepare(RawMesh raw);

/// Throws the DataError for a model with no faces.
[[noreturn]] void refuse_faceless(bool has_points_or_lines);

}  // namespace shapedex
