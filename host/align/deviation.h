// The gap between two surfaces, bounded over every point rather than sampled.
#pragma once

#include <optional>

#include "host/align/icp.h"

namespace shapedex::align {

struct Deviation {
  /// The Hausdorff distance, in the target's coordinates. If `is_within`, no point is farther than
  /// this by more than 2%, rounding and the slack.
  double largest = 0;
  Probe where{Vector::Zero(), false};
  /// No point is beyond the limit. A distance above 99% of it counts as beyond, since a proof takes
  /// ever longer as the margin shrinks.
  bool is_within = true;
};

/// Both ways. It stops at the first point beyond the limit.
Deviation deviation(const Surface& target, const Surface& source, const Similarity& transform,
                    double limit = kAnyReach, double slack = 0);

/// A point of either surface whose gap meshing and rounding do not explain, if there is any.
std::optional<Probe> unexplained_point(const Surface& target, const Surface& source,
                                       const Similarity& transform);

}  // namespace shapedex::align
