#pragma once

#include <cstdint>
#include <span>

namespace shapedex::kernels {

struct Point {
  float x, y, z;
};

struct Face {
  std::uint32_t a, b, c;
};

/// A mesh as every back end takes it: coordinates within [-1, 1], equal vertices welded, three
/// distinct vertices to a face, and some area in total.
struct MeshView {
  std::span<const Point> vertices;
  std::span<const Face> faces;
  /// How far the file's number format may have moved a coordinate.
  float rounding = 0;
};

}  // namespace shapedex::kernels
