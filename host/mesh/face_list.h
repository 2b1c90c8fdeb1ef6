#pragma once

#include <span>
#include <vector>

#include "host/mesh/raw_mesh.h"

namespace shapedex {

/// Where a reader puts faces: a mesh's own, or those of one chunk of a file.
struct FaceList {
  std::span<const Vertex> vertices;
  std::vector<kernels::Face>& faces;

  /// As `RawMesh::add_polygon`, for over three corners.
  void add_larger_polygon(std::span<const std::uint32_t> corners) const;
};

}  // namespace shapedex
