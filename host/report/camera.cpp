#include "host/report/camera.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "kernels/contexts/sampling.h"
#include "kernels/pose.h"

namespace shapedex {
namespace {

using Eigen::Vector3f;
using Axes = Eigen::Matrix<float, 3, 3, Eigen::RowMajor>;

constexpr std::size_t kSamples = 256;
constexpr float kParallel = 0.998F;  // Within about four degrees.

struct Sample {
  Vector3f point;
  Vector3f normal;
};

Vector3f vector_of(const kernels::Point& p) { return {p.x, p.y, p.z}; }

std::vector<Sample> samples_of(const PreparedMesh& mesh) {
  std::vector<kernels::Face> faces;
  const auto points = kernels::contexts::sample_by_area(mesh.view(), kSamples, 1, &faces);
  const auto at = [&](std::uint32_t vertex) { return vector_of(mesh.vertices[vertex]); };
  std::vector<Sample> samples;
  for (const auto [a, b, c] : faces) {
    const Vector3f normal = (at(b) - at(a)).cross(at(c) - at(a)).normalized();
    samples.push_back({vector_of(points[samples.size()]), normal});
  }
  return samples;
}

std::size_t count_facing(std::span<const Sample> samples, const Vector3f& direction) {
  return std::ranges::count_if(
      samples, [&](const Sample& one) { return std::abs(one.normal.dot(direction)) > kParallel; });
}

// The normal that most samples share, at right angles to `across`, if over `least` of them do.
std::optional<Vector3f> dominant_normal(std::span<const Sample> samples, const Vector3f& across,
                                        std::size_t least) {
  std::optional<Vector3f> best;
  for (std::size_t i = 0; i < samples.size(); i += 3) {
    if (std::abs(samples[i].normal.dot(across)) > 0.05F) continue;
    const std::size_t count = count_facing(samples, samples[i].normal);
    if (count <= least) continue;
    least = count;
    best = samples[i].normal;
  }
  return best;
}

Axes principal_axes(std::span<const Sample> samples) {
  kernels::Moments sums{};
  for (const Sample& sample : samples) {
    const double x = sample.point.x();
    const double y = sample.point.y();
    const double z = sample.point.z();
    kernels::accumulate(sums, {1, x, y, z, x * x, x * y, x * z, y * y, y * z, z * z});
  }
  return Eigen::Matrix<double, 3, 3, Eigen::RowMajor>(kernels::principal_pose(sums).axes.data())
      .cast<float>();
}

// The shape's own axes, or nothing if it is modelled along those of its file, as most are.
std::optional<Axes> own_axes(std::span<const Sample> samples) {
  std::size_t along_file = 0;
  for (int axis = 0; axis < 3; ++axis) along_file += count_facing(samples, Vector3f::Unit(axis));
  if (along_file > kSamples / 12) return std::nullopt;
  const Axes principal = principal_axes(samples);
  const auto first = dominant_normal(samples, Vector3f::Zero(), kSamples / 8);
  // One axis is enough: a figure may lean, but it is seldom rolled as well.
  if (!first && principal.cwiseAbs().maxCoeff() > 0.99F) return std::nullopt;
  if (!first) return principal;
  const Vector3f longest = principal.row(std::abs(principal.row(0).dot(*first)) < 0.7F ? 0 : 1);
  const Vector3f second = dominant_normal(samples, *first, kSamples / 24).value_or(longest);
  Axes axes;
  axes.row(0) = *first;
  axes.row(1) = (second - second.dot(*first) * *first).normalized();
  axes.row(2) = axes.row(0).cross(axes.row(1));
  return axes;
}

Eigen::AlignedBox3f bounds_of(const PreparedMesh& mesh, const Axes& axes) {
  Eigen::AlignedBox3f bounds;
  for (const kernels::Point& vertex : mesh.vertices) bounds.extend(axes * vector_of(vertex));
  return bounds;
}

// For each of +x, +y, +z, -x, -y and -z as up: the share of its outline that it spans within
// `slab` of the ground, as a share of its height.
std::array<float, 6> footprints_of(const PreparedMesh& mesh, const Axes& axes,
                                   const Eigen::AlignedBox3f& bounds, float slab) {
  const Vector3f sides = bounds.sizes().cwiseMax(1e-6F);
  std::array<Eigen::AlignedBox3f, 6> feet;
  for (const kernels::Point& vertex : mesh.vertices) {
    const Vector3f p = (axes * vector_of(vertex) - bounds.min()).cwiseQuotient(sides);
    for (int axis = 0; axis < 3; ++axis) {
      if (p[axis] < slab) feet[axis].extend(p);
      if (p[axis] > 1 - slab) feet[3 + axis].extend(p);
    }
  }
  std::array<float, 6> shares{};
  for (int up = 0; up < 6; ++up) {
    if (!feet[up].isEmpty())
      shares[up] = feet[up].sizes()[(up + 1) % 3] * feet[up].sizes()[(up + 2) % 3];
  }
  return shares;
}

// The mean gap between the samples and their mirror images, by rank along an axis. Things stand
// on an axis in which they are asymmetric.
float asymmetry(std::span<const Sample> samples, const Vector3f& axis, float side) {
  std::vector<float> heights;
  for (const Sample& sample : samples) heights.push_back(sample.point.dot(axis));
  std::ranges::sort(heights);
  const float middle = heights.front() + heights.back();
  float gaps = 0;
  for (std::size_t i = 0; i < heights.size(); ++i)
    gaps += std::abs(heights[i] + heights[heights.size() - 1 - i] - middle);
  return gaps / static_cast<float>(heights.size()) / std::max(side, 1e-6F);
}

// A model seen from below, on a coarse grid over its outline.
class Underside {
 public:
  /// The points are scaled to the unit cube.
  Underside(std::span<const Vector3f> points, int up) {
    heights_.fill(kEmpty);
    const auto place = [](float x) {
      return std::clamp(static_cast<int>(x * kSide), 0, kSide - 1);
    };
    for (const Vector3f& p : points) {
      float& height = heights_[place(p[(up + 1) % 3]) * kSide + place(p[(up + 2) % 3])];
      height = std::min(height, up < 3 ? p[up] : 1 - p[up - 3]);
    }
  }

  /// Three or more small patches reach the ground, apart, and something spans them well above it.
  [[nodiscard]] bool has_legs() const {
    std::array<bool, kCells> is_seen{};
    int legs = 0;
    for (int cell = 0; cell < kCells; ++cell) {
      const int cells = visit_patch(cell / kSide, cell % kSide, is_seen);
      if (cells > 4) return false;
      legs += cells > 0 ? 1 : 0;
    }
    return legs >= 3 && is_hollow();
  }

  /// A rim reaches the ground, on all sides of a hollow that is closed above.
  [[nodiscard]] bool is_mouth() const {
    std::array<bool, kCells> is_seen{};
    const int first = std::ranges::min_element(heights_) - heights_.begin();
    return is_hollow() && visit_patch(first / kSide, first % kSide, is_seen) >= 2 * kSide - 2;
  }

 private:
  static constexpr int kSide = 7, kCells = kSide * kSide;
  static constexpr float kEmpty = 2, kGround = 0.15F;

  [[nodiscard]] bool is_hollow() const {
    return heights_[kCells / 2] > 2 * kGround && heights_[kCells / 2] < kEmpty;
  }

  // Returns the number of cells on the ground that are connected to this one, and not yet seen.
  int visit_patch(int row, int column, std::array<bool, kCells>& is_seen) const {
    const int cell = row * kSide + column;
    if (std::min(row, column) < 0 || std::max(row, column) >= kSide || heights_[cell] > kGround ||
        std::exchange(is_seen[cell], true))
      return 0;
    int cells = 1;
    for (int step = 0; step < 9; ++step)
      cells += visit_patch(row + step / 3 - 1, column + step % 3 - 1, is_seen);
    return cells;
  }

  std::array<float, kCells> heights_{};
};

// Modellers put y or z up. A model that only leans a little still follows them.
float up_prior(const Vector3f& up) {
  constexpr std::array<float, 6> kPrior{-0.7F, 0.3F, 0.1F, -0.8F, -0.6F, -0.6F};
  int axis = 0;
  return up.cwiseAbs().maxCoeff(&axis) < 0.95F ? -0.3F : kPrior[axis + (up[axis] < 0 ? 3 : 0)];
}

int up_of(const PreparedMesh& mesh, std::span<const Sample> samples, const Axes& axes,
          const Eigen::AlignedBox3f& bounds, bool are_file_axes) {
  const Vector3f sides = bounds.sizes().cwiseMax(1e-6F);
  std::vector<Vector3f> points;
  for (const kernels::Point& p : kernels::contexts::sample_by_area(mesh.view(), 8 * kSamples, 1))
    points.emplace_back((axes * vector_of(p) - bounds.min()).cwiseQuotient(sides));
  // A part for printing has a flat face at z = 0.
  const auto is_at_zero = [&](const Sample& one) {
    return std::abs(mesh.origin[2] / mesh.unit + one.point.z()) < 1e-4 * sides.z() &&
           one.point.z() - bounds.min().z() < 0.01F * sides.z();
  };
  const bool is_on_bed = std::ranges::count_if(samples, is_at_zero) > std::ssize(samples) / 16;
  std::array<float, 6> scores = footprints_of(mesh, axes, bounds, 0.02F);
  const std::array<float, 6> bases =
      footprints_of(mesh, axes, bounds, 0.15F);  // It may be rounded.
  for (int up = 0; up < 6; ++up) {
    const Vector3f direction = axes.row(up % 3) * (up < 3 ? 1.0F : -1.0F);
    const float footing = std::sqrt(are_file_axes ? scores[up] : (scores[up] + bases[up]) / 2);
    scores[up] = 0.6F * footing + std::min(3 * asymmetry(samples, direction, sides[up % 3]), 0.4F);
    // The widest end is the top of a table or a bowl. But a part that was laid out for printing
    // keeps its pins and its walls up, and a helmet stays on its rim.
    const bool has_legs = Underside(points, up).has_legs();
    if (are_file_axes) {
      scores[up] += up_prior(direction) + (has_legs ? 0.6F : 0) + (up == 2 && is_on_bed ? 0.4F : 0);
    } else {
      const bool is_vessel = Underside(points, (up + 3) % 6).is_mouth();
      const bool would_topple = bases[up] < 0.6F && sides[up % 3] == sides.maxCoeff();
      scores[up] += 0.6F * up_prior(direction) +
                    (has_legs    ? 1.2F
                     : is_vessel ? 0.8F
                                 : 0) -
                    (would_topple ? 0.35F : 0);
    }
  }
  return static_cast<int>(std::ranges::max_element(scores) - scores.begin());
}

Rotation rotation_of(const Axes& axes) {
  Rotation rotation;
  Axes::Map(rotation.data()) = axes;
  return rotation;
}

}  // namespace

Rotation upright_axes(const PreparedMesh& mesh) {
  const std::vector<Sample> samples = samples_of(mesh);
  const std::optional<Axes> own = own_axes(samples);
  const Axes axes = own.value_or(Axes::Identity());
  const Eigen::AlignedBox3f bounds = bounds_of(mesh, axes);
  const Vector3f sides = bounds.sizes();
  const int up = up_of(mesh, samples, axes, bounds, !own);
  const int wide = (up + (sides[(up + 1) % 3] >= sides[(up + 2) % 3] ? 1 : 2)) % 3;

  Axes upright;
  upright.row(0) = axes.row(wide);
  upright.row(1) = axes.row(up % 3) * (up < 3 ? 1.0F : -1.0F);
  upright.row(2) = upright.row(0).cross(upright.row(1));
  // What is tall at one end, such as a chair, shows the viewer its low end.
  float lean = 0;
  const Vector3f centre = axes.transpose() * bounds.center();
  for (const Sample& sample : samples) {
    const Vector3f p = upright * (sample.point - centre);
    lean += p.y() * p.z();
  }
  if (lean > 0.02F * sides[up % 3] * sides[wide] * kSamples) {
    upright.row(0) *= -1;
    upright.row(2) *= -1;
  }
  return rotation_of(upright);
}

Rotation natural_view(const PreparedMesh& mesh) {
  const Axes upright(upright_axes(mesh).data());
  const Vector3f sides = bounds_of(mesh, upright).sizes();
  const float elevation = sides.y() < 0.3F * sides.z() ? 0.8F : 0.42F;
  return rotation_of((Eigen::AngleAxisf(elevation, Vector3f::UnitX()) *
                      Eigen::AngleAxisf(-0.6F, Vector3f::UnitY()))
                         .toRotationMatrix() *
                     upright);
}

Rotation view_of_copy(const Rotation& original,
                      const std::array<std::array<double, 4>, 4>& onto_original) {
  Axes turn;
  for (int i = 0; i < 3; ++i)
    turn.row(i) = Eigen::Vector3d(onto_original[i].data()).normalized().cast<float>();
  Axes view = Axes(original.data()) * turn;
  if (view.determinant() < 0) view.row(0) *= -1;
  return rotation_of(view);
}

}  // namespace shapedex
