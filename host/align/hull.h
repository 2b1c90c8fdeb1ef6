// Measures of a mesh's convex hull. If no point of a surface moves by more than e, no width moves
// by more than 2e, whatever that does to its area. Moments have no such bound: noise on fine
// detail, or faces given twice, can move them far.
#pragma once

#include "host/align/frame.h"

namespace shapedex::align {

/// In the coordinates of the mesh's file. Means are over directions, to about 0.1% of the diameter.
struct Hull {
  explicit Hull(const PreparedMesh& mesh);

  Vector centre;  ///< The Steiner point.
  /// The quadratic form that fits the widths best: its axes as rows, and its falling eigenvalues.
  Matrix axes;
  Vector widths;
  double mean_width;
  double angularity;         ///< The root mean square of what that form leaves of the widths.
  double asymmetry;          ///< The same, of the distance from the centre to each width's middle.
  double diameter;           ///< Between two of the vertices, and within 1% of the greatest.
  double nearest, farthest;  ///< The surface's distances from the centre.
};

}  // namespace shapedex::align
