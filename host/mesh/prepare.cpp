#include "host/mesh/prepare.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/mesh/rounding.h"
#include "kernels/math/scalar.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

using kernels::Face;
using kernels::Point;
using Vec3 = kernels::math::Vec3<double>;

constexpr std::uint32_t kNone = UINT32_MAX;

void check(const RawMesh& raw) {
  if (raw.faces.size() > kMaxTriangles || raw.vertices.size() > kMaxVertices) {
    throw DataError(
        fmt::format("over the limit of {} triangles or {} vertices", kMaxTriangles, kMaxVertices));
  }
  if (raw.faces.empty()) {
    throw DataError(raw.vertices.empty()
                        ? "it holds no geometry"
                        : "it holds points or lines but no faces (a point cloud?)");
  }
  for (const Vertex& vertex : raw.vertices) {
    for (const double coordinate : vertex) {
      if (std::abs(coordinate) <= kMaxCoordinate) continue;
      throw DataError(fmt::format("vertex {} has the coordinate {}", &vertex - raw.vertices.data(),
                                  coordinate));
    }
  }
}

// Keeps the faces that have area, and marks their vertices with 0 in `numbers`.
double keep_faces_with_area(RawMesh& raw, std::vector<std::uint32_t>& numbers) {
  const auto point = [&](std::uint32_t i) {
    return Vec3{raw.vertices[i][0], raw.vertices[i][1], raw.vertices[i][2]};
  };
  double total = 0;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < raw.faces.size(); ++i) {
    const Face face = raw.faces[i];
    if (const auto last = std::max({face.a, face.b, face.c}); last >= raw.vertices.size()) {
      throw DataError(
          fmt::format("triangle {} uses vertex {} of {}", i, last, raw.vertices.size()));
    }
    const double area =
        length(kernels::math::area_normal<double>({point(face.a), point(face.b), point(face.c)}));
    if (area == 0) continue;
    total += area;
    numbers[face.a] = numbers[face.b] = numbers[face.c] = 0;
    raw.faces[kept++] = face;
  }
  raw.faces.resize(kept);
  return total;
}

// Gives equal points one number.
class Welder {
 public:
  Welder(std::vector<Point>& points, std::size_t most)
      : points_(&points), slots_(std::bit_ceil(most + most / 2 + 1), kNone) {
    points.reserve(most);
  }

  std::uint32_t number(Point p) {
    const auto bits = [](float value) {
      return std::uint64_t{std::bit_cast<std::uint32_t>(value)};
    };
    constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
    std::uint64_t hash = (bits(p.x) << 32 | bits(p.y)) * kOdd;
    hash = (hash ^ hash >> 32 ^ bits(p.z)) * kOdd;
    for (std::size_t slot = hash >> 32;; ++slot) {
      std::uint32_t& known = slots_[slot & (slots_.size() - 1)];
      if (known == kNone) {
        known = points_->size();
        points_->push_back(p);
        return known;
      }
      const Point q = (*points_)[known];
      if (p.x == q.x && p.y == q.y && p.z == q.z) return known;
    }
  }

 private:
  std::vector<Point>* points_;
  std::vector<std::uint32_t> slots_;
};

// To multiples of 2^-24: floats are finer near zero, where a seam would then stay open by 1e-17.
float snapped(double coordinate) {
  constexpr double kShifter = 0x1.8p28;
  return static_cast<float>(coordinate + kShifter - kShifter);
}

// A sliver whose area is all rounding has no normal to speak of.
bool has_a_normal(const PreparedMesh& mesh, Face face) {
  const auto t = kernels::math::triangle_at<double>(mesh.vertices.data(), face);
  return length(area_normal(t)) > 1e-7 * (length(t.b - t.a) + length(t.c - t.a));
}

}  // namespace

PreparedMesh prepare(RawMesh raw) {
  check(raw);
  PreparedMesh mesh;
  std::vector<std::uint32_t> numbers(raw.vertices.size(), kNone);
  mesh.info.triangles = raw.faces.size();
  mesh.info.area = keep_faces_with_area(raw, numbers);
  mesh.info.zero_area_triangles = mesh.info.triangles - raw.faces.size();
  mesh.info.metres_per_unit = raw.metres_per_unit;
  if (raw.faces.empty()) throw DataError("all of its triangles have zero area");

  Vertex low = raw.vertices[raw.faces[0].a];
  Vertex high = low;
  std::size_t used = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] == kNone) continue;
    const Vertex vertex = raw.vertices[i];
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], vertex[axis]);
      high[axis] = std::max(high[axis], vertex[axis]);
    }
    raw.vertices[used++] = vertex;
  }
  raw.vertices.resize(used);
  for (int axis = 0; axis < 3; ++axis) {
    mesh.origin[axis] = (low[axis] + high[axis]) / 2;
    mesh.info.extent[axis] = high[axis] - low[axis];
  }
  const double size = *std::max_element(mesh.info.extent.begin(), mesh.info.extent.end());
  mesh.unit = size / 2;
  mesh.rounding = static_cast<float>(coordinate_rounding(raw.vertices, low, high) / mesh.unit);

  Welder welder(mesh.vertices, used);
  const double scale = 1 / mesh.unit;
  const Vertex* vertex = raw.vertices.data();
  for (std::uint32_t& number : numbers) {
    if (number == kNone) continue;
    const auto at = [&](int axis) {
      return snapped(((*vertex)[axis] - mesh.origin[axis]) * scale);
    };
    number = welder.number({at(0), at(1), at(2)});
    ++vertex;
  }
  mesh.faces = std::move(raw.faces);
  for (Face& face : mesh.faces) face = {numbers[face.a], numbers[face.b], numbers[face.c]};
  std::erase_if(mesh.faces, [](Face f) { return f.a == f.b || f.b == f.c || f.c == f.a; });
  if (std::none_of(mesh.faces.begin(), mesh.faces.end(),
                   [&](Face f) { return has_a_normal(mesh, f); })) {
    throw DataError("all of its triangles are too thin to have an area");
  }
  return mesh;
}

}  // namespace shapedex
