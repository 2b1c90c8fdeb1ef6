// Transforms worth trying first. A copy has its original's centre and radius, so a rotation is all
// that it needs. Each function gives either mirroring ones or none that mirror.
#pragma once

#include <vector>

#include "host/align/surface.h"

namespace shapedex::align {

/// An axis through the source's centre, and the one through the target's that it may match.
struct AxisPair {
  Vector source_direction, target_direction;
};

/// A surface, with the frame by which it is aligned.
struct FramedSurface {
  const Surface& surface;
  const Frame& frame;
};

/// The files' own axes, then the 24 ways to lay one frame's axes on the other's.
std::vector<Matrix> principal_rotations(const Frame& target, const Frame& source, bool mirror);

/// The axes to sweep about. None if the principal axes are distinct. If two variances are close,
/// the third axis, both ways. If all are, the source's outermost vertex with each of the target's.
std::vector<AxisPair> sweep_axes(const FramedSurface& target, const FramedSurface& source);

/// A full turn about the paired axes in small steps. The first lays the vertices that are farthest
/// from it on each other, which is exact for most copies.
std::vector<Matrix> rotations_about(const AxisPair& axes, const FramedSurface& target,
                                    const FramedSurface& source, bool mirror);

/// Adds transforms that each lay one of the source's long ridges on a ridge of the target that has
/// its length. Their number grows with `effort`, and they include those nearest to `guide`.
void add_ridge_matches(const Surface& target, const Surface& source, double scale, bool mirror,
                       int effort, const Similarity& guide, std::vector<Similarity>& starts);

}  // namespace shapedex::align
