// The box starts from the mesh's flat faces or, if it has few, from its principal axes. It is then
// turned about each of its axes in turn, to the smallest rectangle. No step depends on the file's
// axes.
#include "host/mesh/boxes/oriented_box.h"

#include <Eigen/Eigenvalues>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

namespace shapedex {
namespace {

using Points = std::span<const kernels::Point>;

// A bent bracket fits a slightly smaller box across its corner, but nobody measures it so.
constexpr float kGainToLeaveFlatFaces = 0.8F;

struct OrientedBox {
  OrientedBox(Points points, const Eigen::Vector3f& first, const Eigen::Vector3f& second)
      : axes{first, second, first.cross(second)} {
    for (int i = 0; i < 3; ++i) columns[i] = Lanes{axes[0][i], axes[1][i], axes[2][i], 0};
    extend(points);
  }

  [[nodiscard]] Lanes coordinates_of(const kernels::Point& p) const {
    return columns[0] * p.x + columns[1] * p.y + columns[2] * p.z;
  }

  void extend(Points points) {
    Lanes least = low;
    Lanes most = high;
    for (const kernels::Point& point : points) {
      const Lanes turned = coordinates_of(point);
      least = turned < least ? turned : least;
      most = turned > most ? turned : most;
    }
    low = least, high = most;
  }

  // Grows around all the points, and adds those that were outside to `sample`.
  void take_in(Points points, std::vector<kernels::Point>& sample) {
    const std::size_t before = sample.size();
    const OrientedBox box = *this;
    for (const kernels::Point& point : points) {
      const Lanes turned = box.coordinates_of(point);
      const auto outside =
          std::bit_cast<std::array<std::uint64_t, 2>>((turned < box.low) | (turned > box.high));
      if ((outside[0] | outside[1]) != 0) sample.push_back(point);
    }
    extend(Points(sample).subspan(before));
  }

  [[nodiscard]] Eigen::Vector3f sides() const {
    return {high[0] - low[0], high[1] - low[1], high[2] - low[2]};
  }

  std::array<Eigen::Vector3f, 3> axes;
  std::array<Lanes, 3> columns{};
  Lanes low = Lanes{} + INFINITY;
  Lanes high = -low;
};

// The smallest box around a sample of the points is no larger than that around all, and is the same
// if it holds them all. So the sample grows by those that it lacks.
class BoxFitter {
 public:
  explicit BoxFitter(Points points) : points_(points) {
    const auto stride = static_cast<std::size_t>(std::sqrt(points.size()) / 2) + 1;
    sample_.reserve(4 * points.size() / stride);
    for (std::size_t i = 0; i < points.size(); i += stride) sample_.push_back(points[i]);
  }

  OrientedBox along(const Eigen::Vector3f& first, const Eigen::Vector3f& second) {
    OrientedBox box(sample_, first, second);
    box.take_in(points_, sample_);
    return box;
  }

  // The smallest with this axis, or nothing once it is clear that its padded area is over `most`.
  std::optional<OrientedBox> about(const Eigen::Vector3f& axis, float most = INFINITY) {
    constexpr float kTolerance = 2e-5F;
    constexpr std::size_t kFewPoints = 1000;  // Then more rounds take longer than one on all.
    const Eigen::Vector3f u = axis.unitOrthogonal();
    const Eigen::Vector3f v = axis.cross(u);
    if (most < INFINITY &&
        smallest_rectangle(sample_, u, v, 0.02F * std::sqrt(most)).padded_area >= most)
      return std::nullopt;
    for (int round = 0; round < 4 && points_.size() > kFewPoints; ++round) {
      const Rectangle rectangle = smallest_rectangle(sample_, u, v, kTolerance);
      if (rectangle.padded_area >= most) return std::nullopt;
      const OrientedBox box = along(axis, rectangle.side);
      const Eigen::Array3f sides = box.sides().array() + kBoxPadding;
      if (sides[1] * sides[2] < 1.0002F * rectangle.padded_area) return box;
    }
    return along(axis, smallest_rectangle(points_, u, v, kTolerance).side);
  }

 private:
  Points points_;
  std::vector<kernels::Point> sample_;
};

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

}  // namespace

Eigen::Vector3f oriented_sides(Points points, const FlatAxes& flat, double volume) {
  BoxFitter fitter(points);
  const Eigen::Vector3f first = flat.first ? *flat.first : most_distinct_axis(points);
  const OrientedBox begun = flat.second ? fitter.along(first, *flat.second) : *fitter.about(first);
  Eigen::Vector3f sides = begun.sides();
  float least = padded_volume(sides) * (flat.first ? kGainToLeaveFlatFaces : 1);
  for (int axis = flat.second ? 0 : 1; axis < 3 && volume < least; ++axis) {
    const auto turned = fitter.about(begun.axes[axis], least / (begun.sides()[axis] + kBoxPadding));
    if (!turned || padded_volume(turned->sides()) >= least) continue;
    sides = turned->sides();
    least = padded_volume(sides);
  }
  return sides;
}

}  // namespace shapedex
