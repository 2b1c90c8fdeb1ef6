#include "host/mesh/prepare.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "host/mesh/chunks.h"
#include "host/mesh/flaws.h"
#include "host/mesh/rounding.h"
#include "host/mesh/weld.h"
#include "kernels/math/scalar.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

using kernels::Face;
using kernels::Point;
using Vec3 = kernels::math::Vec3<double>;

void check(const RawMesh& raw) {
  if (raw.faces.size() > kMaxTriangles || raw.vertices.size() > kMaxVertices) {
    throw DataError(
        fmt::format("over the limit of {} triangles or {} vertices", kMaxTriangles, kMaxVertices));
  }
  if (raw.faces.empty() && raw.vertices.empty()) refuse_faceless(false);
}

struct Sifted {
  std::size_t kept = 0;
  std::size_t sound = 0;  // It stops at the first face with a vertex that does not exist.
  double area = 0;
};

// Moves the faces that have area to the front, and marks their vertices with 0 in `numbers`. Those
// of a chunk share `numbers` with other threads, and list their areas in place of summing them.
template <bool kIsChunk>
[[gnu::noinline]] Sifted sift_faces(std::span<const Vertex> vertices, std::span<Face> faces,
                                    std::span<std::uint32_t> numbers, std::span<double> areas) {
  const auto point = [&](std::uint32_t i) {
    return Vec3{vertices[i][0], vertices[i][1], vertices[i][2]};
  };
  const auto mark = [&](std::uint32_t i) {
    std::atomic_ref(numbers[i]).store(0, std::memory_order_relaxed);
  };
  std::size_t kept = 0;
  double total = 0;
  for (std::size_t i = 0; i < faces.size(); ++i) {
    const auto [a, b, c] = faces[i];
    if (std::max({a, b, c}) >= vertices.size()) return {kept, i};
    const double area = length(kernels::math::area_normal<double>({point(a), point(b), point(c)}));
    if (area == 0) continue;
    if constexpr (kIsChunk) {
      areas[kept] = area;
      mark(a), mark(b), mark(c);
    } else {
      total += area;
      numbers[a] = numbers[b] = numbers[c] = 0;
    }
    if (kept != i) faces[kept] = {a, b, c};
    ++kept;
  }
  return {kept, faces.size(), total};
}

// Moves the first `count` faces of a chunk to the end of those kept so far.
void close_up(std::span<Face> faces, const Chunk& chunk, std::size_t count, std::size_t& kept) {
  if (kept != chunk.begin) std::copy_n(&faces[chunk.begin], count, &faces[kept]);
  kept += count;
}

// Returns their area, which is summed in the order of the faces.
double keep_faces_with_area(std::size_t threads, RawMesh& raw, std::span<std::uint32_t> numbers) {
  const std::span<Face> faces = raw.faces;
  const auto check_sound = [&](std::size_t first_unsound, std::size_t end) {
    if (first_unsound == end) return;
    const Face face = faces[first_unsound];
    throw DataError(fmt::format("triangle {} uses vertex {} of {}", first_unsound,
                                std::max({face.a, face.b, face.c}), raw.vertices.size()));
  };
  if (threads == 1) {
    const Sifted all = sift_faces<false>(raw.vertices, faces, numbers, {});
    check_sound(all.sound, faces.size());
    raw.faces.resize(all.kept);
    return all.area;
  }
  std::vector<double> areas(slots_for(threads) * kChunkItems);
  std::vector<Sifted> sifted(slots_for(threads));
  double total = 0;
  std::size_t kept = 0;
  const auto sift = [&](const Chunk& chunk) {
    sifted[chunk.slot] =
        sift_faces<true>(raw.vertices, faces.subspan(chunk.begin, chunk.end - chunk.begin), numbers,
                         std::span(areas).subspan(chunk.slot * kChunkItems));
  };
  const auto add_up = [&](const Chunk& chunk) {
    const Sifted& own = sifted[chunk.slot];
    check_sound(chunk.begin + own.sound, chunk.end);
    const double* const first = &areas[chunk.slot * kChunkItems];
    total = std::accumulate(first, first + own.kept, total);
    close_up(faces, chunk, own.kept, kept);
    return true;
  };
  run_chunks(threads, {even_cuts(faces.size()), sift, add_up});
  raw.faces.resize(kept);
  return total;
}

void keep_marked_vertices(RawMesh& raw, std::span<const std::uint32_t> numbers) {
  const std::span<Vertex> vertices = raw.vertices;
  std::size_t kept = std::find(numbers.begin(), numbers.end(), kUnusedVertex) - numbers.begin();
  for (std::size_t i = kept; i < numbers.size(); ++i) {
    if (numbers[i] != kUnusedVertex) vertices[kept++] = vertices[i];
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

std::pair<Vertex, Vertex> bounds_of(std::size_t threads, std::span<const Vertex> vertices) {
  if (threads == 1) return bounds_of(vertices);
  std::vector<Vertex> corners(2 * ((vertices.size() - 1) / kChunkItems + 1));
  run_chunks(threads, {even_cuts(vertices.size()), [&](const Chunk& chunk) {
                         Vertex* const own = &corners[chunk.begin / kChunkItems * 2];
                         std::tie(own[0], own[1]) =
                             bounds_of(vertices.subspan(chunk.begin, chunk.end - chunk.begin));
                       }});
  return bounds_of(corners);
}

// `vertices` has one for each marked entry of `numbers`.
std::vector<Vertex> first_of_welded(std::vector<Vertex> vertices,
                                    std::span<const std::uint32_t> numbers) {
  std::size_t kept = 0;
  std::size_t next = 0;
  for (const std::uint32_t number : numbers) {
    if (number == kept) vertices[kept++] = vertices[next];
    next += number != kUnusedVertex ? 1 : 0;
  }
  vertices.resize(kept);
  return vertices;
}

// Drops the faces that welding has collapsed.
void renumber(std::size_t threads, std::vector<Face>& faces,
              std::span<const std::uint32_t> numbers) {
  std::vector<std::size_t> counts(slots_for(threads));
  std::size_t kept = 0;
  const auto rewrite = [&](const Chunk& chunk) {
    const std::span own(&faces[chunk.begin], chunk.end - chunk.begin);
    auto end = own.begin();
    for (const Face& face : own) {
      const std::uint32_t a = numbers[face.a];
      const std::uint32_t b = numbers[face.b];
      const std::uint32_t c = numbers[face.c];
      if (a != b && b != c && c != a) *end++ = {a, b, c};
    }
    counts[chunk.slot] = end - own.begin();
  };
  run_chunks(threads, {even_cuts(faces.size()), rewrite, [&](const Chunk& chunk) {
                         close_up(faces, chunk, counts[chunk.slot], kept);
                         return true;
                       }});
  faces.resize(kept);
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

}  // namespace

void refuse_faceless(bool has_points_or_lines) {
  throw DataError(has_points_or_lines ? "it holds points but no faces (a point cloud?)"
                                      : "it holds no geometry");
}

PreparedMesh prepare(RawMesh raw, std::vector<Vertex>* unrounded) {
  check(raw);
  if (raw.faces.empty()) return prepare_cloud(std::move(raw));
  drop_stray_faces(raw);
  PreparedMesh mesh;
  std::vector<std::uint32_t> numbers;
  const std::size_t threads = threads_for(raw.faces.size() * sizeof(Vertex));
  grow_and_fill(threads, numbers, raw.vertices.size(),
                [](auto* all, std::size_t begin, std::size_t end) {
                  std::fill(all + begin, all + end, kUnusedVertex);
                });
  mesh.info.triangles = raw.faces.size();
  mesh.info.area = keep_faces_with_area(threads, raw, numbers);
  mesh.info.zero_area_triangles = mesh.info.triangles - raw.faces.size();
  mesh.info.metres_per_unit = raw.metres_per_unit;
  if (raw.faces.empty()) throw DataError("all of its triangles have zero area");

  keep_marked_vertices(raw, numbers);
  const auto [low, high] = bounds_of(threads, raw.vertices);
  for (int axis = 0; axis < 3; ++axis) {
    mesh.origin[axis] = (low[axis] + high[axis]) / 2;
    mesh.info.extent[axis] = high[axis] - low[axis];
  }
  const double size = *std::max_element(mesh.info.extent.begin(), mesh.info.extent.end());
  mesh.unit = size / 2;
  mesh.rounding = static_cast<float>(coordinate_rounding(raw.vertices, low, high) / mesh.unit);

  const double scale = 1 / mesh.unit;
  const Vertex origin = mesh.origin;
  const auto narrow = [origin, scale](const Vertex& vertex) {
    const auto at = [&](int axis) { return snapped((vertex[axis] - origin[axis]) * scale); };
    return Point{at(0), at(1), at(2)};
  };
  grow_and_fill(threads, mesh.vertices, raw.vertices.size(),
                [&](Point* points, std::size_t begin, std::size_t end) {
                  const Vertex* const vertices = raw.vertices.data();
                  std::transform(vertices + begin, vertices + end, points + begin, narrow);
                });
  if (unrounded == nullptr) std::vector<Vertex>().swap(raw.vertices);
  weld(mesh.vertices, numbers);
  if (unrounded != nullptr) *unrounded = first_of_welded(std::move(raw.vertices), numbers);
  mesh.faces = std::move(raw.faces);
  if (mesh.vertices.size() < numbers.size()) renumber(threads, mesh.faces, numbers);
  if (std::none_of(mesh.faces.begin(), mesh.faces.end(),
                   [&](Face f) { return has_a_normal(mesh, f); })) {
    throw DataError("all of its triangles are too thin to have an area");
  }
  return mesh;
}

}  // namespace shapedex
