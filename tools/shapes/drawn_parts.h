// Parts with exact dimensions, meshed as coarsely or finely as a CAD program might.
#pragma once

#include <vector>

#include "tools/shapes/solids.h"

namespace shapedex::shapes {

struct Faceting {
  std::uint32_t segments;  ///< In a full circle; at least 8.
  double phase = 0;        ///< Of the first vertex, in segments.
};

struct Hole {
  double x, y, radius;
};

/// It lies between 0 and `sides`. The holes go through along z, and are in rising order of x with
/// room between them.
RawMesh holed_plate(const Vertex& sides, const std::vector<Hole>& holes, const Faceting& faceting);

RawMesh tube(double radius, double wall, double length, const Faceting& faceting);

/// A cup whose bottom edge is rounded on the outside, with a radius below the wall's thickness.
RawMesh cup(double radius, double wall, double height, double fillet, const Faceting& faceting);

}  // namespace shapedex::shapes
