#include "host/mesh/size.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "host/mesh/boxes/oriented_box.h"
#include "host/mesh/closedness.h"

namespace shapedex {
namespace {

struct FaceSums {
  double volume = 0;  // 0 unless the surface is closed.
  std::size_t sampled = 0;
  std::array<FaceSample, kFaceSamples + 1> samples;
};

Lanes lanes_of(const kernels::Point& point) {
  using Halves = double __attribute__((vector_size(16)));
  double xy = 0;
  std::memcpy(&xy, &point, sizeof xy);
  const Lanes z{point.z, 0, 0, 0};
  return __builtin_shufflevector(std::bit_cast<Lanes>(Halves{xy, 0}), z, 0, 1, 4, 5);
}

// Every large triangle is a sample, and so is one of each run of small ones.
void sum_faces(const PreparedMesh& mesh, FaceSums& sums) {
  constexpr std::size_t kBlock = 64;
  constexpr float kWhole = 1 << 30;
  constexpr std::uint32_t kStep = (1 << 30) / kFaceSamples + 20'011;  // Not a round share.
  const auto per_area = static_cast<float>(mesh.unit * mesh.unit / (2 * mesh.info.area));
  const kernels::Point* const vertices = mesh.vertices.data();
  const auto shifted = [](Lanes v) { return __builtin_shufflevector(v, v, 1, 2, 0, 3); };
  std::uint64_t edges = 0;
  double volume = 0;
  std::uint32_t share = 0;
  for (std::size_t begin = 0; begin < mesh.faces.size(); begin += kBlock) {
    const std::size_t count = std::min(kBlock, mesh.faces.size() - begin);
    std::array<Lanes, kBlock> normals;
    Lanes volumes{};
    for (std::size_t i = 0; i < count; ++i) {
      const kernels::Face face = mesh.faces[begin + i];
      const Lanes a = lanes_of(vertices[face.a]);
      const Lanes u = lanes_of(vertices[face.b]) - a;
      const Lanes v = lanes_of(vertices[face.c]) - a;
      normals[i] = shifted(u * shifted(v) - shifted(u) * v);
      volumes += normals[i] * a;
      edges += hash_of_edges(face);
    }
    volume += double{volumes[0]} + volumes[1] + volumes[2];
    const auto* const numbers = reinterpret_cast<const float*>(normals.data());
    std::array<std::int32_t, kBlock> shares;
    for (std::size_t i = 0; i < count; ++i) {
      const float* const n = numbers + 4 * i;
      const float own = std::sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2] + n[3] * n[3]) * per_area;
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and lround is no vector code.
      shares[i] = static_cast<std::int32_t>(std::min(own, 1.0F) * kWhole + 0.5F);
    }
    std::uint32_t total = 0;
    for (std::size_t i = 0; i < count; ++i) total += shares[i];
    if (share + total < kStep) {
      share += total;
      continue;
    }
    std::size_t sampled = sums.sampled;
    for (std::size_t i = 0; i < count; ++i) {
      share += shares[i];
      std::memcpy(&sums.samples[sampled], &normals[i], sizeof normals[i]);
      sums.samples[sampled].share = static_cast<float>(static_cast<std::int32_t>(share)) / kWhole;
      const std::uint32_t is_taken = share >= kStep ? 1 : 0;
      sampled = std::min(sampled + is_taken, kFaceSamples);
      share &= is_taken - 1;
    }
    sums.sampled = sampled;
  }
  // A sheet with a front and a back is closed, and its volume is all rounding.
  constexpr double kThinnest = 1e-6;
  if (edges == 0 && std::abs(volume) * per_area > kThinnest) sums.volume = std::abs(volume) / 6;
}

}  // namespace

Size size_of(const PreparedMesh& mesh) {
  FaceSums sums;
  std::vector<kernels::Point> places;
  for (const CloudPoint& point : mesh.cloud) places.push_back(point.place);
  if (!mesh.is_cloud()) sum_faces(mesh, sums);
  const Eigen::Vector3f box =
      oriented_sides(mesh.is_cloud() ? places : mesh.vertices,
                     flat_axes({sums.samples.data(), sums.sampled}), sums.volume);

  Size size{mesh.info.extent, mesh.info.area, sums.volume * mesh.unit * mesh.unit * mesh.unit,
            mesh.info.metres_per_unit};
  const Eigen::Vector3d own = Eigen::Vector3d(size.sides.data()) / mesh.unit;
  // The file's own box is exact, and so wins a tie.
  constexpr float kRounding = 1.0001F;
  const bool is_smaller = padded_volume(box) * kRounding < padded_volume(own.cast<float>());
  if (is_smaller) {
    Eigen::Vector3d sides = box.cast<double>();
    for (int axis = 0; axis < 3; ++axis) {
      if (sides[axis] < 1e-6) sides[axis] = 0;  // A flat thing, but for rounding.
    }
    if (sides.prod() <= own.prod() * (1 + 1e-6))
      Eigen::Vector3d::Map(size.sides.data()) = sides * mesh.unit;
  }
  std::ranges::sort(size.sides, std::greater());
  return size;
}

}  // namespace shapedex
