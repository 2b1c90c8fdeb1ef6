// Planes are tried through random points (Fischler and Bolles 1981), and refitted to their inliers.
#include "host/scans/table.h"

#include <Eigen/Eigenvalues>
#include <random>

#include "host/mesh/clouds/point_index.h"
#include "host/scans/points.h"

namespace shapedex::scans {
namespace {

using Plane = Eigen::Hyperplane<float, 3>;

// Moments of some points, each of which counts alike.
class Spread {
 public:
  void add(const CloudPoint& point) {
    const Eigen::Vector4d p = place_of(point.place).cast<double>().homogeneous();
    sums_.noalias() += p * p.transpose();
  }

  [[nodiscard]] double count() const { return sums_(3, 3); }
  [[nodiscard]] Plane plane() const {
    Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
    solver.computeDirect(covariance());
    return {solver.eigenvectors().col(0).cast<float>(), Vector3f(mean().cast<float>())};
  }
  [[nodiscard]] double variance_along(const Plane& plane) const {
    const Eigen::Vector3d normal = plane.normal().cast<double>();
    return covariance().trace() - normal.dot(covariance() * normal);
  }

 private:
  [[nodiscard]] Eigen::Vector3d mean() const { return sums_.topRightCorner<3, 1>() / count(); }
  [[nodiscard]] Eigen::Matrix3d covariance() const {
    return sums_.topLeftCorner<3, 3>() / count() - mean() * mean().transpose();
  }

  Eigen::Matrix4d sums_ = Eigen::Matrix4d::Zero();
};

struct Layers {
  Spread below, on, above;
};

Layers layers_of(std::span<const CloudPoint> points, std::size_t stride, const Plane& plane,
                 float thickness) {
  Layers layers;
  for (std::size_t i = 0; i < points.size(); i += stride) {
    const float height = plane.signedDistance(place_of(points[i].place));
    (height < -thickness  ? layers.below
     : height > thickness ? layers.above
                          : layers.on)
        .add(points[i]);
  }
  return layers;
}

}  // namespace

std::optional<PreparedMesh> without_table(const PreparedMesh& cloud) {
  constexpr int kTries = 100;
  constexpr double kMostBelow = 0.1;  // Of those above.
  constexpr double kWider = 1.3;      // In variance.
  const std::span<const CloudPoint> points = cloud.cloud;
  const float thickness = std::max(4 * cloud.noise, 0.002F);
  const std::size_t stride = 1 + points.size() / 2048;
  std::mt19937_64 bits(1);
  std::optional<Plane> table;
  double largest = 0;
  for (int i = 0; i < kTries; ++i) {
    const CloudPoint& seed = points[bits() % points.size()];
    Plane plane(place_of(seed.normal), place_of(seed.place));
    // A point's own normal is rough, so the first slab is thicker.
    for (const float widening : {3.0F, 1.5F, 1.0F}) {
      const Spread on = layers_of(points, stride, plane, widening * thickness).on;
      if (on.count() > 0) plane = on.plane();
    }
    auto [below, on, above] = layers_of(points, stride, plane, thickness);
    if (below.count() > above.count()) {
      std::swap(below, above);
      plane.coeffs() *= -1;
    }
    if (on.count() > largest && below.count() < kMostBelow * above.count() &&
        on.variance_along(plane) > kWider * above.variance_along(plane)) {
      table = plane;
      largest = on.count();
    }
  }
  if (!table) return std::nullopt;
  RawMesh rest{{}, {}, cloud.info.metres_per_unit};
  std::vector<kernels::Point> places;
  for (const CloudPoint& point : points) places.push_back(point.place);
  const clouds::PointIndex index(std::move(places));
  const auto is_table = [&](std::uint32_t number) {
    return table->signedDistance(place_of(index.point(number))) <= thickness;
  };
  for (std::uint32_t i = 0; i < points.size(); ++i) {
    const CloudPoint& point = points[i];
    // Crumbs and the tails of the noise would be left as a sparse sheet.
    constexpr std::ptrdiff_t kAmidTable = clouds::PointIndex::kNeighbors * 3 / 4;
    if (is_table(i) ||
        std::ranges::count_if(index.nearest(point.place).numbers, is_table) >= kAmidTable)
      continue;
    Eigen::Vector3d::Map(rest.vertices.emplace_back().data()) =
        Eigen::Vector3d(cloud.origin.data()) + cloud.unit * place_of(point.place).cast<double>();
  }
  return prepare_cloud(std::move(rest));
}

}  // namespace shapedex::scans
