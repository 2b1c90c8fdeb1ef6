#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "host/mesh/reader_limits.h"
#include "kernels/mesh_view.h"

namespace shapedex {

using Vertex = std::array<double, 3>;

/// An object of a scene, with those of its instances that have one size and handedness.
struct RawObject {
  std::string name;  ///< As the file has it, or empty.
  /// The faces of the first instance.
  std::uint32_t first_face = 0;
  std::uint32_t end_face = 0;
  std::uint32_t count = 1;
};

/// What a reader makes of a file: its own coordinates, unwelded and unchecked. Vertices without
/// any face are a point cloud.
struct RawMesh {
  std::vector<Vertex> vertices;
  std::vector<kernels::Face> faces;
  double metres_per_unit = 0;
  std::vector<RawObject> objects{};

  /// Cuts a polygon of existing vertices, convex or not, into faces. Points and lines add none.
  void add_polygon(std::span<const std::uint32_t> corners) {
    if (corners.size() == 3) faces.push_back({corners[0], corners[1], corners[2]});
    if (corners.size() > 3) add_larger_polygon(corners);
  }
  /// Leaves out the triangles with a repeated corner, which only stitch strips together.
  void add_strip(std::span<const std::uint32_t> corners);
  /// These throw a DataError for a vertex that does not exist.
  void check_corner(std::uint32_t corner) const;
  void add_checked(kernels::Face face);
  /// Throws a DataError if that many more faces would pass the limit.
  void check_room_for(std::size_t more_faces) const;

 private:
  void add_larger_polygon(std::span<const std::uint32_t> corners);
};

}  // namespace shapedex
