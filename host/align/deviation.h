// The Hausdorff distance between two surfaces, bounded over every point rather than sampled.
//
// The distance to one triangle is convex, so over a flat convex cell it is greatest at a corner. A
// cell whose corners are all near one face of the other surface is therefore near everywhere. Any
// other cell is cut, along that face's edges if it overhangs them, and its pieces are tried in
// turn.
#pragma once

#include "host/align/icp.h"

namespace shapedex::align {

struct Deviation {
  /// In the target's coordinates. If `is_within`, no point is more than a twentieth of the limit
  /// farther than this.
  double largest = 0;
  Probe where{Vector::Zero(), false};
  /// No point is beyond the limit. A distance above 99% of it counts as beyond, since a proof takes
  /// ever longer as the margin shrinks.
  bool is_within = true;
};

/// Both ways. It stops at the first point beyond the limit.
Deviation deviation(const Surface& target, const Surface& source, const Similarity& transform,
                    double limit);

}  // namespace shapedex::align
