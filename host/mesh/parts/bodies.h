#pragma once

#include <Eigen/Geometry>
#include <span>
#include <vector>

#include "host/mesh/prepare.h"

namespace shapedex {

/// Triangles that are joined by their vertices. Lengths are those of the prepared mesh.
struct ConnectedBody {
  std::vector<kernels::Face> faces;
  Eigen::AlignedBox3d box;
  double area = 0;
  double volume = 0;  ///< Negative if it faces inward. Of an open body, only roughly.
  bool is_closed = false;
  bool is_sheet = false;  ///< Open, and mostly facing one way, as a leaf does.
};

/// Leaves out those of fewer than four triangles. Gives none if the mesh is all one.
std::vector<ConnectedBody> connected_bodies(const PreparedMesh& mesh);

/// Gives the faces of each body that lies in another's material, as the wall of a cavity does, to
/// that other one, and removes it. A body that lies loose in a cavity stays.
void join_cavities(std::span<const kernels::Point> vertices, std::vector<ConnectedBody>& bodies);

inline Eigen::Vector3d vector_of(const kernels::Point& point) {
  return {point.x, point.y, point.z};
}

}  // namespace shapedex
