#include "kernels/stance.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <complex>
#include <numbers>
#include <utility>

namespace shapedex::kernels {
namespace {

using Axes = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;
using Eigen::Vector3d;
using std::numbers::pi;

// Uneven facets alone can part equal variances by a few parts in a thousand. Beyond this, a mirror
// plane places the principal axes better than anything else does.
constexpr double kNearTie = 0.01;

Rotation stored(const Axes& axes) {
  Rotation rotation;
  Axes::Map(rotation.data()) = axes;
  return rotation;
}

// Turns the two axes that follow `fixed` by an angle.
void turn_about(Axes& axes, int fixed, double angle) {
  axes = Eigen::AngleAxisd(-angle, Vector3d::Unit(fixed)) * axes;
}

// The mean of (n . x)^4 + (n . y)^4 + (n . z)^4 over the normals n, as a function of the frame. It
// is 1 for a box along its edges and 0.6 for a sphere.
class Squareness {
 public:
  Squareness(const AxisSums& sums, double area) {
    const double* next = &sums[3];
    for (int i = 0; i < 6; ++i) {
      for (int j = i; j < 6; ++j) moments_(i, j) = moments_(j, i) = *next++ / area;
    }
  }

  // The best frame, which is `start` itself as far as the normals leave a choice.
  [[nodiscard]] Axes best_frame(const Axes& start) const {
    Axes best = climb(start);
    const auto try_from = [&](double angle, const Vector3d& axis) {
      const Axes other = climb(Eigen::AngleAxisd(angle, axis.normalized()) * start);
      if (of(other) > of(best) + kLeastGain) best = other;
    };
    // The frames farthest from the start, given that the order and signs of axes do not count.
    for (int axis = 0; axis < 3; ++axis) try_from(pi / 4, Vector3d::Unit(axis));
    for (const double x : {1, -1}) {
      for (const double y : {1, -1}) try_from(pi / 3, {x, y, 1});
    }
    return best;
  }

 private:
  using Products = Eigen::Matrix<double, 6, 1>;

  // Well above what six-digit coordinates do to the normals of a round part.
  static constexpr double kLeastGain = 5e-4;

  // Its dot product with q is (n . a)(n . b).
  static Products products(const Vector3d& a, const Vector3d& b) {
    return {a[0] * b[0],
            a[1] * b[1],
            a[2] * b[2],
            a[0] * b[1] + a[1] * b[0],
            a[0] * b[2] + a[2] * b[0],
            a[1] * b[2] + a[2] * b[1]};
  }

  [[nodiscard]] double of(const Axes& axes) const {
    double sum = 0;
    for (int row = 0; row < 3; ++row) {
      const Products square = products(axes.row(row), axes.row(row));
      sum += square.dot(moments_ * square);
    }
    return sum;
  }

  // Jacobi's method: about one axis, squareness is a sinusoid of four times the angle.
  [[nodiscard]] Axes climb(Axes axes) const {
    for (int sweep = 0; sweep < 40; ++sweep) {
      double moved = 0;
      for (int fixed = 0; fixed < 3; ++fixed) {
        const Vector3d a = axes.row((fixed + 1) % 3);
        const Vector3d b = axes.row((fixed + 2) % 3);
        const Products difference = products(a, a) - products(b, b);
        const Products mixed = products(a, b);
        const Products weighted = moments_ * mixed;
        const double cosine = difference.dot(moments_ * difference) / 4 - mixed.dot(weighted);
        const double sine = difference.dot(weighted);
        if (cosine * cosine + sine * sine < kLeastGain * kLeastGain) continue;
        const double angle = std::atan2(sine, cosine) / 4;
        turn_about(axes, fixed, angle);
        moved += std::abs(angle);
      }
      if (moved < 1e-6) break;
    }
    return axes;
  }

  Eigen::Matrix<double, 6, 6> moments_;
};

// The sum over m of the surface integral of r^m cos(m (phi - angle)), from order 2.
class AngularReach {
 public:
  AngularReach(const Harmonics& harmonics, double area) {
    for (std::size_t m = 2; m < terms_.size(); ++m) {
      terms_[m] = std::complex(harmonics[2 * m - 2], harmonics[2 * m - 1]) /
                  (area * static_cast<double>((m + 1) * (m + 2)) / 2);
    }
  }

  // 0 for a round part.
  [[nodiscard]] double best_angle() const {
    constexpr int kSteps = 8 * kHarmonicOrders;
    constexpr double kRounding = 1e-6;
    std::array<double, kSteps> values;
    for (int i = 0; i < kSteps; ++i) values[i] = at(2 * pi * i / kSteps).value;
    const double highest = *std::max_element(values.begin(), values.end());
    double best_angle = 0;
    double best = kRounding;
    for (int i = 0; i < kSteps; ++i) {
      // A step can miss a peak by 8% of its height, so the highest step need not be on the highest.
      if (values[i] < 0.9 * highest || values[i] < values[(i + 1) % kSteps] ||
          values[i] < values[(i + kSteps - 1) % kSteps]) {
        continue;
      }
      double angle = 2 * pi * i / kSteps;
      for (int newton = 0; newton < 3; ++newton) {
        if (const Derivatives d = at(angle); d.bend < 0) angle -= d.slope / d.bend;
      }
      if (const double value = at(angle).value; value > best * (1 + 1e-4)) {
        best = value;
        best_angle = angle;
      }
    }
    return best_angle;
  }

 private:
  struct Derivatives {
    double value = 0, slope = 0, bend = 0;
  };

  [[nodiscard]] Derivatives at(double angle) const {
    const double step_cos = std::cos(angle);
    const double step_sin = std::sin(angle);
    double cos = 1;
    double sin = 0;
    Derivatives sum;
    for (int m = 1; m <= kHarmonicOrders; ++m) {
      sin = std::exchange(cos, cos * step_cos - sin * step_sin) * step_sin + sin * step_cos;
      const double along = terms_[m].real() * cos + terms_[m].imag() * sin;
      sum.value += along;
      sum.slope += m * (terms_[m].imag() * cos - terms_[m].real() * sin);
      sum.bend -= m * m * along;
    }
    return sum;
  }

  std::array<std::complex<double>, kHarmonicOrders + 1> terms_{};
};

// The views favour no sign of an axis, but they do tell the axes apart.
Axes by_falling_variance(Axes axes, const Vector3d& principal_variances) {
  const auto variance = [&](int row) { return axes.row(row).cwiseAbs2().dot(principal_variances); };
  for (const int row : {0, 1, 0}) {
    if (variance(row + 1) > variance(row) * (1 + 1e-5)) turn_about(axes, (row + 2) % 3, pi / 2);
  }
  return axes;
}

}  // namespace

Stance::Stance(const MeshView& mesh, const Pose& pose, const AxisSums& sums)
    : pose_(pose), sums_(sums) {
  const double first_gap = 1 - sums[1] / sums[0];
  const double last_gap = sums[1] > 0 ? 1 - sums[2] / sums[1] : 0;
  const auto [narrow, wide] = std::minmax(first_gap, last_gap);
  Axes turn = Axes::Identity();
  // A nut as high as it is wide is still a nut, if one tie is far closer than the other.
  if (wide < kNearTie && wide < 10 * std::max(narrow, 1e-5)) {
    turn = by_falling_variance(Squareness(sums, pose.area).best_frame(turn),
                               Vector3d::Map(sums.data()));
  } else if (narrow < kNearTie) {
    if (last_gap < first_gap) turn << 0, 1, 0, 0, 0, 1, 1, 0, 0;
    spindle_ = pose;
    spindle_->axes = stored(turn * Axes::Map(pose.axes.data()));
    spindle_->radius = std::max(reach(mesh, *spindle_, true), 1e-9);
  }
  turn_ = stored(turn);
}

void Stance::settle(const Harmonics& harmonics) {
  Axes turn = Axes::Map(turn_.data());
  turn_about(turn, 2, AngularReach(harmonics, pose_.area).best_angle());
  turn_ = stored(turn);
}

Pose Stance::principal() const {
  Pose frame = pose_;
  frame.axes = stored(Axes::Map(turn_.data()) * Axes::Map(pose_.axes.data()));
  frame.radius *= std::sqrt((sums_[0] + sums_[1] + sums_[2]) / pose_.area);
  return frame;
}

Rotation Stance::upright() const {
  const Axes turn = Axes::Map(turn_.data());
  return stored(Squareness(sums_, pose_.area).best_frame(turn) * turn.transpose());
}

double reach(const MeshView& mesh, const Pose& pose, bool from_z_axis) {
  const Vector3d centre = Vector3d::Map(pose.centre.data());
  const Vector3d ignored = Vector3d::Map(&pose.axes[6]) * (from_z_axis ? 1.0 : 0.0);
  double farthest = 0;
  for (const auto [x, y, z] : mesh.vertices) {
    const Vector3d offset = Vector3d(x, y, z) - centre;
    const double height = offset.dot(ignored);
    farthest = std::max(farthest, offset.squaredNorm() - height * height);
  }
  return std::sqrt(farthest);
}

}  // namespace shapedex::kernels
