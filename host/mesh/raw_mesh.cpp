#include "host/mesh/raw_mesh.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/mesh/ear_clipping.h"
#include "host/mesh/face_list.h"
#include "kernels/math/scalar.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

using Vec3 = kernels::math::Vec3<double>;

class Polygon {
 public:
  Polygon(std::span<const Vertex> vertices, std::span<const std::uint32_t> corners)
      : vertices_(vertices), corners_(corners) {
    for (std::size_t i = 1; i + 1 < corners.size(); ++i) {
      normal_ = normal_ + cross(from_to(0, i), from_to(0, i + 1));
    }
  }

  // A fan covers the polygon exactly unless one of its triangles is turned over.
  [[nodiscard]] bool is_fan_from(std::size_t apex) const {
    for (std::size_t i = apex + 1; i + 1 < apex + corners_.size(); ++i) {
      if (dot(cross(from_to(apex, i), from_to(apex, i + 1)), normal_) < 0) return false;
    }
    return true;
  }

  [[nodiscard]] std::uint32_t corner(std::size_t i) const {
    return corners_[i < corners_.size() ? i : i - corners_.size()];
  }

  // Anticlockwise, in the coordinate plane that the polygon is widest in. Dropping a coordinate,
  // unlike rotating, keeps points on a line exactly on it.
  [[nodiscard]] std::vector<FlatPoint> flattened() const {
    const Vertex normal{normal_.x, normal_.y, normal_.z};
    const int up = std::max(
        {0, 1, 2}, [&](int a, int b) { return std::abs(normal[a]) < std::abs(normal[b]); });
    std::vector<FlatPoint> points;
    points.reserve(corners_.size());
    for (const std::uint32_t corner : corners_) {
      const Vertex& vertex = vertices_[corner];
      points.push_back(
          {vertex[(up + 1) % 3], std::copysign(1.0, normal[up]) * vertex[(up + 2) % 3]});
    }
    return points;
  }

  // `prepare` refuses the vertices of one that is not.
  [[nodiscard]] bool is_in_range() const {
    return std::all_of(corners_.begin(), corners_.end(), [&](std::uint32_t corner) {
      const auto& [x, y, z] = vertices_[corner];
      return std::abs(x) + std::abs(y) + std::abs(z) <= 3 * kMaxCoordinate;
    });
  }

 private:
  [[nodiscard]] Vec3 from_to(std::size_t from, std::size_t to) const {
    const Vertex& a = vertices_[corner(from)];
    const Vertex& b = vertices_[corner(to)];
    return {b[0] - a[0], b[1] - a[1], b[2] - a[2]};
  }

  std::span<const Vertex> vertices_;
  std::span<const std::uint32_t> corners_;
  Vec3 normal_{};
};

void check_face_count(std::size_t faces) {
  if (faces > kMaxTriangles)
    throw DataError(fmt::format("it has over {} triangles, the limit", kMaxTriangles));
}

}  // namespace

void RawMesh::check_corner(std::uint32_t corner) const {
  if (corner < vertices.size()) return;
  throw DataError(fmt::format("vertex {} is used, but there are only {}", corner, vertices.size()));
}

void RawMesh::add_checked(kernels::Face face) {
  check_corner(std::max({face.a, face.b, face.c}));
  check_room_for(1);
  faces.push_back(face);
}

void RawMesh::check_room_for(std::size_t more_faces) const {
  check_face_count(faces.size() + more_faces);
}

void RawMesh::add_larger_polygon(std::span<const std::uint32_t> corners) {
  FaceList{vertices, faces}.add_larger_polygon(corners);
}

// Kept out of line, because the readers flatten their inner loops.
[[gnu::noinline]] void FaceList::add_larger_polygon(std::span<const std::uint32_t> corners) const {
  if (corners.size() > kMaxPolygonCorners) {
    throw DataError(fmt::format("a polygon has over {} corners, the limit", kMaxPolygonCorners));
  }
  check_face_count(faces.size() + corners.size() - 2);
  const Polygon polygon(vertices, corners);
  const auto add = [&](std::size_t a, std::size_t b, std::size_t c) {
    faces.push_back({polygon.corner(a), polygon.corner(b), polygon.corner(c)});
  };
  const std::size_t apex = polygon.is_fan_from(0) ? 0 : 1;
  if (apex == 0 || corners.size() == 4 || polygon.is_fan_from(1) || !polygon.is_in_range()) {
    for (std::size_t i = apex + 1; i + 1 < apex + corners.size(); ++i) add(apex, i, i + 1);
  } else {
    clip_ears(polygon.flattened(), add);
  }
}

void RawMesh::add_strip(std::span<const std::uint32_t> corners) {
  check_room_for(corners.size());
  for (std::size_t i = 0; i + 2 < corners.size(); ++i) {
    const kernels::Face face{corners[i + i % 2], corners[i + 1 - i % 2], corners[i + 2]};
    if (face.a != face.b && face.b != face.c && face.c != face.a) faces.push_back(face);
  }
}

}  // namespace shapedex
