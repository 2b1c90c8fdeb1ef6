#pragma once

#include <vector>

#include "host/mesh/raw_mesh.h"

namespace shapedex::clouds {

/// A depth image of 64 pixels shows far less, and a fit to this many is much finer than their
/// noise.
inline constexpr std::size_t kMostPoints = 50'000;

/// A point p of it is `origin + unit * p` in the file. Most lie within 1 of the origin.
struct Thinned {
  std::vector<kernels::Point> points;
  Vertex origin{};
  double unit = 1;
};

/// Up to about kMostPoints distinct ones of some finite points, as they were measured: averaging
/// would round edges and merge thin walls. Dense regions lose most. Points that are near in number
/// are near in space. It takes linear time.
Thinned thinned(std::vector<Vertex> points);

}  // namespace shapedex::clouds
