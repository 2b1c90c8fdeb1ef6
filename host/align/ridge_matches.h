#pragma once

#include <vector>

#include "host/align/surface.h"

namespace shapedex::align {

/// Adds transforms that each lay one of the source's long ridges on a ridge of the target that has
/// its length. Their number grows with `effort`, and they include those nearest to `guide`.
void add_ridge_matches(const Surface& target, const Surface& source, double scale, bool mirror,
                       int effort, const Similarity& guide, std::vector<Similarity>& starts);

}  // namespace shapedex::align
