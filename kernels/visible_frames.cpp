#include "kernels/visible_frames.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <complex>
#include <numbers>
#include <utility>
#include <vector>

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
class NormalAlignment {
 public:
  NormalAlignment(const AxisSums& sums, double area) {
    const double* next = &sums[3];
    for (int i = 0; i < 6; ++i) {
      for (int j = i; j < 6; ++j) moments_(i, j) = moments_(j, i) = *next++ / area;
    }
  }

  // The best frame, which is `start` itself as far as the normals leave a choice.
  [[nodiscard]] Axes best_frame(const Axes& start) const {
    Axes best = local_maximum(start);
    const auto try_from = [&](double angle, const Vector3d& axis) {
      const Axes other = local_maximum(Eigen::AngleAxisd(angle, axis.normalized()) * start);
      if (of(other) > of(best) + kLeastGain) best = other;
    };
    // The frames farthest from the start, given that the order and signs of axes do not count.
    for (int axis = 0; axis < 3; ++axis) try_from(pi / 4, Vector3d::Unit(axis));
    for (const double x : {1, -1}) {
      for (const double y : {1, -1}) try_from(pi / 3, {x, y, 1});
    }
    return best;
  }

  // The mean of (n . axis)^4.
  [[nodiscard]] double along(const Vector3d& axis) const {
    const Products square = products(axis, axis);
    return square.dot(moments_ * square);
  }

  // Whether even the best frame is no better than any other, as on a dodecahedron.
  [[nodiscard]] bool is_isotropic(const Axes& best) const {
    return of(best) < 0.6 + 10 * kLeastGain;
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
    return along(axes.row(0)) + along(axes.row(1)) + along(axes.row(2));
  }

  // Jacobi's method: about one axis, alignment is a sinusoid of four times the angle.
  [[nodiscard]] Axes local_maximum(Axes axes) const {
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
class AngularProfile {
 public:
  static constexpr int kSteps = 8 * kHarmonicOrders;  // Of a turn, in the search for peaks.

  AngularProfile(const Harmonics& harmonics, double area) {
    for (std::size_t m = 2; m < terms_.size(); ++m) {
      terms_[m] = std::complex(harmonics[2 * m - 2], harmonics[2 * m - 1]) /
                  (area * static_cast<double>((m + 1) * (m + 2)) / 2);
    }
  }

  // Whether the surface reaches out more along y than along x, whatever their signs.
  [[nodiscard]] bool favours_y() const {
    double lead = 0;
    for (std::size_t m = 2; m < terms_.size(); m += 4) lead -= terms_[m].real();
    return lead > kRounding;
  }

  // The first of the highest peaks. A part that is round to this order has none.
  [[nodiscard]] std::optional<double> best_angle() const {
    const std::array<double, kSteps> values = at_steps();
    const double highest = *std::max_element(values.begin(), values.end());
    std::optional<double> best_angle;
    double best = 10 * kRounding;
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
      if (const double value = at(angle).value; value > best * (1 + 1e-4) + kRounding) {
        best = value;
        best_angle = angle;
      }
    }
    return best_angle;
  }

 private:
  static constexpr double kRounding = 1e-6;

  [[nodiscard]] std::array<double, kSteps> at_steps() const {
    static const auto turns = [] {
      std::array<std::complex<double>, kSteps> table;
      for (int i = 0; i < kSteps; ++i) table[i] = std::polar(1.0, 2 * pi * i / kSteps);
      return table;
    }();
    std::array<double, kSteps> values{};
    for (unsigned m = 1; m <= kHarmonicOrders; ++m) {
      for (unsigned i = 0; i < kSteps; ++i) {
        const std::complex<double> turn = turns[m * i % kSteps];
        values[i] += terms_[m].real() * turn.real() + terms_[m].imag() * turn.imag();
      }
    }
    return values;
  }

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
Axes in_order(Axes axes, const Vector3d& variances, const NormalAlignment& alignment) {
  const auto rank = [&](int row) {
    return axes.row(row).cwiseAbs2().dot(variances) / variances.sum() +
           kNearTie * alignment.along(axes.row(row));
  };
  for (const int row : {0, 1, 0}) {
    if (rank(row + 1) > rank(row) + 1e-5) turn_about(axes, (row + 2) % 3, pi / 2);
  }
  return axes;
}

// Some vertices in a pose's axes: those that are farthest from the centre, to within rounding, once
// their coordinates are multiplied by `counted`.
std::vector<Vector3d> outermost(const MeshView& mesh, const Pose& pose, const Vector3d& counted) {
  const Axes axes = counted.asDiagonal() * Axes::Map(pose.axes.data());
  const auto placed = [&](const Point& p) -> Vector3d {
    return axes * (Vector3d(p.x, p.y, p.z) - Vector3d::Map(pose.centre.data()));
  };
  double farthest = 0;
  for (const Point& vertex : mesh.vertices)
    farthest = std::max(farthest, placed(vertex).squaredNorm());
  const double least = std::max(0.0, std::sqrt(farthest) * (1 - 2e-5) - 4 * mesh.rounding);
  std::vector<Vector3d> found;
  for (const Point& vertex : mesh.vertices) {
    if (placed(vertex).squaredNorm() >= least * least) found.push_back(placed(vertex));
  }
  return found;
}

// The middle of the widest gap between some points, as seen along z: between two teeth of a gear.
double widest_gap(const std::vector<Vector3d>& points) {
  std::vector<double> angles;
  for (const Vector3d& point : points) angles.push_back(std::atan2(point.y(), point.x()));
  std::sort(angles.begin(), angles.end());
  angles.push_back(angles.front() + 2 * pi);
  std::size_t widest = 0;
  const auto gap = [&](std::size_t i) { return angles[i + 1] - angles[i]; };
  for (std::size_t i = 1; i < points.size(); ++i) {
    if (gap(i) > gap(widest) + 1e-4) widest = i;
  }
  return angles[widest] + gap(widest) / 2;
}

}  // namespace

VisibleFrames::VisibleFrames(const MeshView& mesh, const Pose& pose, const AxisSums& sums)
    : mesh_(mesh), pose_(pose), sums_(sums), turn_(stored(Axes::Identity())) {
  const double first_gap = 1 - sums[1] / sums[0];
  const double last_gap = sums[1] > 0 ? 1 - sums[2] / sums[1] : 0;
  const auto [narrow, wide] = std::minmax(first_gap, last_gap);
  if (!(narrow < kNearTie)) return;
  Axes turn = Axes::Identity();
  // A nut as high as it is wide is still a nut, if one tie is far closer than the other.
  if (wide < kNearTie && wide < 10 * std::max(narrow, 1e-5)) {
    const NormalAlignment alignment(sums, pose.area);
    turn = in_order(alignment.best_frame(turn), Vector3d::Map(sums.data()), alignment);
    may_only_swap_ = !alignment.is_isotropic(turn);
    if (!may_only_swap_) {
      const Vector3d z = outermost(mesh, pose, {1, 1, 1}).front().normalized();
      turn << z.unitOrthogonal().transpose(), z.cross(z.unitOrthogonal()).transpose(),
          z.transpose();
    }
  } else if (last_gap < first_gap) {
    turn << 0, 1, 0, 0, 0, 1, 1, 0, 0;
  }
  turn_ = stored(turn);
  axial_pose_ = principal();
  axial_pose_->radius =
      outermost(mesh, *axial_pose_, {1, 1, 0}).front().norm() + 4 * mesh.rounding + 1e-9;
}

void VisibleFrames::break_tie(const Harmonics& harmonics) {
  const AngularProfile profile(harmonics, pose_.area);
  std::optional<double> angle = profile.favours_y() ? pi / 2 : 0;
  if (!may_only_swap_) angle = profile.best_angle();
  Axes turn = Axes::Map(turn_.data());
  turn_about(turn, 2, angle ? *angle : widest_gap(outermost(mesh_, *axial_pose_, {1, 1, 0})));
  turn_ = stored(turn);
}

Pose VisibleFrames::principal() const {
  Pose frame = pose_;
  frame.axes = stored(Axes::Map(turn_.data()) * Axes::Map(pose_.axes.data()));
  return frame;
}

std::array<double, 3> VisibleFrames::variances() const {
  return {sums_[0] / pose_.area, sums_[1] / pose_.area, sums_[2] / pose_.area};
}

Rotation VisibleFrames::along_normals() const {
  const Axes turn = Axes::Map(turn_.data());
  return stored(NormalAlignment(sums_, pose_.area).best_frame(turn) * turn.transpose());
}

}  // namespace shapedex::kernels
