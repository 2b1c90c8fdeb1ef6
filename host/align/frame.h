#pragma once

#include "host/align/similarity.h"
#include "host/mesh/prepare.h"

namespace shapedex::align {

/// Where a mesh lies and how it is spread, in the coordinates of its file. A copy's frame follows
/// the copy, as far as its variances set the axes apart.
struct Frame {
  Vector centre;
  Matrix axes;  ///< Rows, by falling variance.
  Vector variances;

  [[nodiscard]] double radius() const { return std::sqrt(variances.sum()); }
};

/// From integrals over the area, so that tessellation does not move it.
Frame principal_frame(const PreparedMesh& mesh);

}  // namespace shapedex::align
