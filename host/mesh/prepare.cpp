#include "host/mesh/prepare.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/mesh/flaws.h"
#include "host/mesh/huge_pages.h"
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
  if (raw.faces.empty()) refuse_faceless(!raw.vertices.empty());
}

// Keeps the faces that have area, and marks their vertices with 0 in `numbers`.
double keep_faces_with_area(RawMesh& raw, std::span<std::uint32_t> numbers) {
  const std::span<const Vertex> vertices = raw.vertices;
  const std::span<Face> faces = raw.faces;
  const auto point = [&](std::uint32_t i) {
    return Vec3{vertices[i][0], vertices[i][1], vertices[i][2]};
  };
  double total = 0;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < faces.size(); ++i) {
    const auto [a, b, c] = faces[i];
    if (const auto last = std::max({a, b, c}); last >= vertices.size()) {
      throw DataError(fmt::format("triangle {} uses vertex {} of {}", std::size_t{i},
                                  std::uint32_t{last}, vertices.size()));
    }
    const double area = length(kernels::math::area_normal<double>({point(a), point(b), point(c)}));
    if (area == 0) continue;
    total += area;
    numbers[a] = numbers[b] = numbers[c] = 0;
    if (kept != i) faces[kept] = {a, b, c};
    ++kept;
  }
  raw.faces.resize(kept);
  return total;
}

void keep_marked_vertices(RawMesh& raw, std::span<const std::uint32_t> numbers) {
  const std::span<Vertex> vertices = raw.vertices;
  std::size_t kept = std::find(numbers.begin(), numbers.end(), kNone) - numbers.begin();
  for (std::size_t i = kept; i < numbers.size(); ++i) {
    if (numbers[i] != kNone) vertices[kept++] = vertices[i];
  }
  raw.vertices.resize(kept);
}

// Inlined, it would lose its registers to the rest of `prepare`.
[[gnu::noinline]] std::pair<Vertex, Vertex> bounds_of(std::span<const Vertex> vertices) {
  Vec3 low{vertices[0][0], vertices[0][1], vertices[0][2]};
  Vec3 high = low;
  for (const auto [x, y, z] : vertices) {
    low = {std::min(low.x, x), std::min(low.y, y), std::min(low.z, z)};
    high = {std::max(high.x, x), std::max(high.y, y), std::max(high.z, z)};
  }
  return {{low.x, low.y, low.z}, {high.x, high.y, high.z}};
}

// Keeps the first of equal points. The marked entries of `numbers`, one for each point, become
// the new numbers.
void weld(std::vector<Point>& all_points, std::span<std::uint32_t> numbers) {
  using Bits = std::array<std::uint32_t, 3>;  // Snapping leaves no negative zero.
  const std::span<Point> points = all_points;
  // A table this empty seldom makes a search take a second step, whose branch is mispredicted.
  const std::size_t size = std::bit_ceil(points.size() * (points.size() < 1 << 16 ? 4 : 2));
  const int shift = 64 - std::countr_zero(size);
  std::vector<std::uint32_t> slots;
  reserve_in_huge_pages(slots, size);
  slots.resize(size, kNone);
  const auto slot_of = [&](const Point& p) {
    const auto bits = std::bit_cast<Bits>(p);
    constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
    const std::uint64_t hash = (std::uint64_t{bits[0]} << 32 | bits[1]) * kOdd;
    return (hash ^ hash >> 32 ^ bits[2]) * kOdd >> shift;
  };
  constexpr std::size_t kAhead = 24;  // Enough to hide a read from main memory.
  std::uint32_t kept = 0;
  std::size_t next = 0;
  for (std::uint32_t& number : numbers) {
    if (number == kNone) continue;
    if (next + kAhead < points.size()) __builtin_prefetch(&slots[slot_of(points[next + kAhead])]);
    const Point p = points[next++];
    const auto differs = [&](const Point& q) {
      return std::bit_cast<Bits>(p) != std::bit_cast<Bits>(q);
    };
    std::size_t slot = slot_of(p);
    while (slots[slot] != kNone && differs(points[slots[slot]])) slot = (slot + 1) & (size - 1);
    if (slots[slot] == kNone) {
      slots[slot] = kept;
      points[kept++] = p;
    }
    number = slots[slot];
  }
  all_points.resize(kept);
}

// `vertices` has one for each marked entry of `numbers`.
std::vector<Vertex> first_of_welded(std::vector<Vertex> vertices,
                                    std::span<const std::uint32_t> numbers) {
  std::size_t kept = 0;
  std::size_t next = 0;
  for (const std::uint32_t number : numbers) {
    if (number == kept) vertices[kept++] = vertices[next];
    next += number != kNone ? 1 : 0;
  }
  vertices.resize(kept);
  return vertices;
}

// Drops the faces that welding has collapsed.
void renumber(std::vector<Face>& faces, std::span<const std::uint32_t> numbers) {
  auto kept = faces.begin();
  for (const Face& face : faces) {
    const std::uint32_t a = numbers[face.a];
    const std::uint32_t b = numbers[face.b];
    const std::uint32_t c = numbers[face.c];
    if (a != b && b != c && c != a) *kept++ = {a, b, c};
  }
  faces.erase(kept, faces.end());
}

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

// As shares of the mesh's size. Numbers shorter than the first allows are exact, not rounded;
// rounding finer than the second is below the curvature's own floor.
constexpr double kCoarsest = 1e-4;
constexpr double kFinest = 1e-7;
constexpr double kFloatRounding = 0x1p-24;

bool fits_float32(std::span<const Vertex> vertices) {
  constexpr double kNineDigits = 5.1e-9;  // How text formats print a float32.
  return std::all_of(vertices.begin(), vertices.end(), [](const Vertex& vertex) {
    return std::all_of(vertex.begin(), vertex.end(), [](double value) {
      return std::abs(value - static_cast<float>(value)) <= kNineDigits * std::abs(value);
    });
  });
}

// The unit of the last digit of the largest coordinates. Each decade below may have one more.
double decimal_step(std::span<const Vertex> vertices, double largest, double size, double slack) {
  const double decade = std::pow(10.0, std::floor(std::log10(largest)));
  double step = std::pow(10.0, std::ceil(std::log10(2 * kCoarsest * size)));
  for (const Vertex& vertex : vertices) {
    for (const double coordinate : vertex) {
      double value = std::abs(coordinate);
      if (value < kFinest * size) continue;
      while (value < decade) value *= 10;
      while (std::abs(value - std::rint(value / step) * step) > slack * value) {
        step /= 10;
        if (step < 2 * kFinest * size) return 0;
      }
    }
  }
  return step;
}

// How far saving may have moved a coordinate, judged from the values alone: whether they all fit
// float32, and how many decimals they have. `low` and `high` bound the vertices.
double coordinate_rounding(std::span<const Vertex> vertices, const Vertex& low,
                           const Vertex& high) {
  double largest = 0;
  double size = 0;
  for (int axis = 0; axis < 3; ++axis) {
    largest = std::max({largest, -low[axis], high[axis]});
    size = std::max(size, high[axis] - low[axis]);
  }
  const double binary = fits_float32(vertices) ? kFloatRounding : 0x1p-53;
  const double decimal = decimal_step(vertices, largest, size, 4 * binary) / 2;
  return std::min(std::max(binary * largest, decimal), kCoarsest * size);
}

}  // namespace

void refuse_faceless(bool has_points_or_lines) {
  throw DataError(has_points_or_lines ? "it holds points but no faces (a point cloud?)"
                                      : "it holds no geometry");
}

PreparedMesh prepare(RawMesh raw, std::vector<Vertex>* unrounded) {
  check(raw);
  drop_stray_faces(raw);
  PreparedMesh mesh;
  std::vector<std::uint32_t> numbers;
  reserve_in_huge_pages(numbers, raw.vertices.size());
  numbers.resize(raw.vertices.size(), kNone);
  mesh.info.triangles = raw.faces.size();
  mesh.info.area = keep_faces_with_area(raw, numbers);
  mesh.info.zero_area_triangles = mesh.info.triangles - raw.faces.size();
  mesh.info.metres_per_unit = raw.metres_per_unit;
  if (raw.faces.empty()) throw DataError("all of its triangles have zero area");

  keep_marked_vertices(raw, numbers);
  const auto [low, high] = bounds_of(raw.vertices);
  for (int axis = 0; axis < 3; ++axis) {
    mesh.origin[axis] = (low[axis] + high[axis]) / 2;
    mesh.info.extent[axis] = high[axis] - low[axis];
  }
  const double size = *std::max_element(mesh.info.extent.begin(), mesh.info.extent.end());
  mesh.unit = size / 2;
  mesh.rounding = static_cast<float>(coordinate_rounding(raw.vertices, low, high) / mesh.unit);

  const double scale = 1 / mesh.unit;
  const Vertex origin = mesh.origin;
  reserve_in_huge_pages(mesh.vertices, raw.vertices.size());
  mesh.vertices.resize(raw.vertices.size());
  std::transform(
      raw.vertices.begin(), raw.vertices.end(), mesh.vertices.begin(), [&](const Vertex& vertex) {
        const auto at = [&](int axis) { return snapped((vertex[axis] - origin[axis]) * scale); };
        return Point{at(0), at(1), at(2)};
      });
  if (unrounded == nullptr) std::vector<Vertex>().swap(raw.vertices);
  weld(mesh.vertices, numbers);
  if (unrounded != nullptr) *unrounded = first_of_welded(std::move(raw.vertices), numbers);
  mesh.faces = std::move(raw.faces);
  if (mesh.vertices.size() < numbers.size()) renumber(mesh.faces, numbers);
  if (std::none_of(mesh.faces.begin(), mesh.faces.end(),
                   [&](Face f) { return has_a_normal(mesh, f); })) {
    throw DataError("all of its triangles are too thin to have an area");
  }
  return mesh;
}

}  // namespace shapedex
