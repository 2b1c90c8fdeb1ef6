// Shaded orthographic pictures of meshes, by a depth buffer.
#pragma once

#include <array>
#include <string>

#include "host/report/camera.h"

namespace shapedex {

/// A view of a mesh, fitted to a square.
class Projection {
 public:
  Projection(const PreparedMesh& mesh, const Rotation& view);

  /// Right and down from 0 to 1, and towards the viewer at the same scale.
  [[nodiscard]] kernels::Point operator()(const kernels::Point& point) const;
  /// The same for a point in the file's coordinates.
  [[nodiscard]] kernels::Point of_file_point(const std::array<double, 3>& point) const;

 private:
  [[nodiscard]] kernels::Point turned(const kernels::Point& point) const;

  const PreparedMesh* mesh_;
  Rotation view_;
  float middle_x_ = 0, middle_y_ = 0, scale_ = 1;
};

/// A PNG on white. Both sides of a face are lit alike, so winding does not count.
std::string draw(const PreparedMesh& mesh, const Projection& projection, int side);

}  // namespace shapedex
