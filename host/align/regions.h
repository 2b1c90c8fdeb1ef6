#pragma once

#include <span>
#include <vector>

#include "host/align/gap_map.h"

namespace shapedex::align {

/// A connected patch of change, on either surface or both.
struct Region {
  Eigen::AlignedBox3d box;
  double gap = 0;
  double area = 0;
  bool is_added = false;
};

/// Pieces are of one region if they are changed the same way and touch, or face each other across
/// the gap. `resolution` is the maps'.
std::vector<Region> regions_of(std::span<const GapMap> maps, double resolution);

}  // namespace shapedex::align
