#pragma once

#include <vector>

#include "host/mesh/raw_mesh.h"
#include "shapedex/mesh.h"

namespace shapedex {

/// A measured point of a cloud, and the patch of surface that it stands for.
struct CloudPoint {
  kernels::Point place, normal;  ///< The normal may face either way.
  float area;
};

/// A mesh as the kernels take it. A point p of it is `origin + unit * p` in the file.
struct PreparedMesh {
  std::vector<kernels::Point> vertices;
  std::vector<kernels::Face> faces;
  float rounding = 0;
  Vertex origin{};
  double unit = 1;
  MeshInfo info;
  /// Only of a point cloud, less its strays. Its triangles are then a disc around each point.
  std::vector<CloudPoint> cloud;
  float noise = 0;  ///< Of those points, as a standard deviation.

  [[nodiscard]] bool is_cloud() const { return !cloud.empty(); }
  [[nodiscard]] kernels::MeshView view() const { return {vertices, faces, rounding}; }
};

/// Checks a mesh, drops zero-area triangles and unused vertices, centres it in double precision
/// before narrowing it to float, and welds it. Throws a DataError if no surface is left.
/// `unrounded`, if given, receives the file's own coordinates for each vertex of a mesh.
PreparedMesh prepare(RawMesh raw, std::vector<Vertex>* unrounded = nullptr);

/// What `prepare` does with vertices that have no faces. It passes over those that are not finite.
PreparedMesh prepare_cloud(RawMesh raw);

/// Throws the DataError for a model with no faces.
[[noreturn]] void refuse_faceless(bool has_points_or_lines);

}  // namespace shapedex
