// The box starts from the mesh's flat faces or, if it has few, from its principal axes. It is then
// turned about each of its axes in turn, to the smallest rectangle. No step depends on the file's
// axes.
#include "host/mesh/size.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "host/mesh/boxes/flat_faces.h"
#include "host/mesh/boxes/rectangle.h"
#include "host/mesh/closedness.h"
#include "kernels/math/scalar.h"

namespace shapedex {
namespace {

using Points = std::span<const kernels::Point>;

// A bent bracket fits a slightly smaller box across its corner, but nobody measures it so.
constexpr float kGainToLeaveFlatFaces = 0.8F;
constexpr std::size_t kFaceSamples = 256;

struct FaceSums {
  double volume = 0;  // 0 unless the surface is closed.
  std::size_t sampled = 0;
  std::array<FaceSample, kFaceSamples + 1> samples;
};

// Every large triangle is a sample, and so is one of each run of small ones.
void sum_faces(const PreparedMesh& mesh, FaceSums& sums) {
  const auto per_area = static_cast<float>(mesh.unit * mesh.unit / (2 * mesh.info.area));
  const kernels::Point* const vertices = mesh.vertices.data();
  std::uint64_t edges = 0;
  double volume = 0;
  double share = 0;
  std::int64_t last_step = 0;
  std::size_t sampled = 0;
  for (const kernels::Face face : mesh.faces) {
    const auto t = kernels::math::triangle_at<float>(vertices, face);
    const auto normal = cross(t.b - t.a, t.c - t.a);
    volume += dot(normal, t.a);
    edges += hash_of_edges(face);
    share += std::sqrt(dot(normal, normal)) * per_area;
    const auto step = static_cast<std::int64_t>(share * (kFaceSamples - 1.37));
    sums.samples[sampled] = {normal.x, normal.y, normal.z, static_cast<float>(share)};
    sampled += step != last_step && sampled < kFaceSamples ? 1 : 0;
    last_step = step;
  }
  for (std::size_t i = sampled; i > 1; --i) sums.samples[i - 1].share -= sums.samples[i - 2].share;
  sums.sampled = sampled;
  // A sheet with a front and a back is closed, and its volume is all rounding.
  constexpr double kThinnest = 1e-6;
  if (edges == 0 && std::abs(volume) * per_area > kThinnest) sums.volume = std::abs(volume) / 6;
}

struct OrientedBox {
  OrientedBox(Points points, const Eigen::Matrix3f& rows) : axes(rows) {
    Eigen::Matrix<float, 4, 3> wide = Eigen::Matrix<float, 4, 3>::Zero();
    wide.topRows<3>() = axes;
    Eigen::Vector4f low = Eigen::Vector4f::Constant(INFINITY);
    Eigen::Vector4f high = -low;
    for (const auto [x, y, z] : points) {
      const Eigen::Vector4f turned = wide.col(0) * x + wide.col(1) * y + wide.col(2) * z;
      low = low.cwiseMin(turned);
      high = high.cwiseMax(turned);
    }
    sides = (high - low).head<3>();
  }

  Eigen::Matrix3f axes;  // As rows.
  Eigen::Vector3f sides;
};

// Boxes of flat things differ in it too.
float padded_volume(const Eigen::Vector3f& sides) { return (sides.array() + 1e-3F).prod(); }

Eigen::Matrix3f axes_from(const Eigen::Vector3f& first, const Eigen::Vector3f& second) {
  Eigen::Matrix3f axes;
  axes << first.transpose(), second.transpose(), first.cross(second).transpose();
  return axes;
}

// Keeps the axis of that number, as the first.
Eigen::Matrix3f turned_about(Points points, const Eigen::Matrix3f& axes, int axis) {
  const Eigen::Vector3f u = axes.row((axis + 1) % 3);
  const Eigen::Vector3f v = axes.row((axis + 2) % 3);
  const Eigen::Vector2f side = smallest_rectangle(points, u, v);
  return axes_from(axes.row(axis), (side[0] * u + side[1] * v).normalized());
}

// The principal axis whose variance differs most from the other two, as that of a rod or a disc.
Eigen::Vector3f most_distinct_axis(Points points) {
  std::array<double, 9> sums{};
  for (const kernels::Point& point : points) {
    const double x = point.x;
    const double y = point.y;
    const double z = point.z;
    const std::array terms{x, y, z, x * x, y * y, z * z, x * y, y * z, z * x};
    for (std::size_t i = 0; i < terms.size(); ++i) sums[i] += terms[i];
  }
  const auto count = static_cast<double>(points.size());
  const Eigen::Vector3d mean = Eigen::Vector3d(sums.data()) / count;
  Eigen::Matrix3d squares;
  squares << sums[3], sums[6], sums[8], sums[6], sums[4], sums[7], sums[8], sums[7], sums[5];
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  solver.computeDirect(squares / count - mean * mean.transpose());
  const Eigen::Vector3d spreads = solver.eigenvalues().cwiseMax(0).cwiseSqrt();
  const int axis = spreads[1] - spreads[0] > spreads[2] - spreads[1] ? 0 : 2;
  return solver.eigenvectors().col(axis).cast<float>().normalized();
}

OrientedBox box_of(Points points, const FlatAxes& flat, double volume) {
  const Eigen::Vector3f first = flat.first ? *flat.first : most_distinct_axis(points);
  const Eigen::Matrix3f start = axes_from(first, flat.second.value_or(first.unitOrthogonal()));
  const OrientedBox begun(points, flat.second ? start : turned_about(points, start, 0));
  const float to_beat = padded_volume(begun.sides) * (flat.first ? kGainToLeaveFlatFaces : 1);
  if (volume >= to_beat) return begun;
  // Which of the other two axes is which depends on the file's axes; their order by length does
  // not.
  OrientedBox best = begun;
  const int shorter = begun.sides[1] < begun.sides[2] ? 1 : 2;
  for (const int axis : {shorter, 3 - shorter, 0}) {
    if (axis == 0 && !flat.second) continue;
    const OrientedBox turned(points, turned_about(points, begun.axes, axis));
    if (padded_volume(turned.sides) < std::min(to_beat, padded_volume(best.sides))) best = turned;
  }
  return best;
}

}  // namespace

Size size_of(const PreparedMesh& mesh) {
  FaceSums sums;
  std::vector<kernels::Point> places;
  for (const CloudPoint& point : mesh.cloud) places.push_back(point.place);
  if (!mesh.is_cloud()) sum_faces(mesh, sums);
  const OrientedBox box = box_of(mesh.is_cloud() ? places : mesh.vertices,
                                 flat_axes({sums.samples.data(), sums.sampled}), sums.volume);

  Size size{mesh.info.extent, mesh.info.area, sums.volume * mesh.unit * mesh.unit * mesh.unit,
            mesh.info.metres_per_unit};
  const Eigen::Vector3d own = Eigen::Vector3d(size.sides.data()) / mesh.unit;
  // The file's own box is exact, and so wins a tie.
  constexpr float kRounding = 1.0001F;
  const bool is_smaller = padded_volume(box.sides) * kRounding < padded_volume(own.cast<float>());
  if (is_smaller) {
    Eigen::Vector3d sides = box.sides.cast<double>();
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
