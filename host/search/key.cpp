#include "host/search/key.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "host/search/channels.h"

namespace shapedex {
namespace {

// Finer cells and higher degrees lengthen the key and find hardly any more neighbours.
constexpr std::size_t kMostSphericalCells = 8;
constexpr std::size_t kMostPlainCells = 64;
constexpr std::size_t kMostDegrees = 7;

// Near keys lie about this share of their models' distance apart, and size has to keep in step.
constexpr double kKeyPerDistance = 0.4;

// Real spherical harmonics, orthonormal under the mean over the sphere.
double harmonic(int degree, int order, const std::array<float, 3>& direction) {
  const double polar = std::acos(std::clamp<double>(direction[2], -1, 1));
  const double turn = order * std::atan2(direction[1], direction[0]);
  const double around =
      order == 0 ? 1 : std::numbers::sqrt2 * (order > 0 ? std::cos(turn) : std::sin(turn));
  return std::sqrt(4 * std::numbers::pi) * std::sph_legendre(degree, std::abs(order), polar) *
         around;
}

// By least squares, because the directions are not evenly spread. Scaled so that a smooth function
// and its coefficients have about the same length.
std::vector<float> analysis_of(const kernels::Axis& axis, int degrees) {
  const auto count = static_cast<Eigen::Index>(axis.targets.size());
  Eigen::MatrixXd basis(count, degrees * degrees);
  for (int degree = 0; degree < degrees; ++degree) {
    for (int order = -degree; order <= degree; ++order) {
      for (Eigen::Index i = 0; i < count; ++i)
        basis(i, degree * (degree + 1) + order) = harmonic(degree, order, axis.targets[i]);
    }
  }
  const Eigen::MatrixXd fit = (basis.transpose() * basis).ldlt().solve(basis.transpose());
  const Eigen::MatrixXf by_harmonic = (std::sqrt(count) * fit.transpose()).cast<float>();
  return {by_harmonic.data(), by_harmonic.data() + by_harmonic.size()};
}

// How many cells each axis keeps: one for a direction, and `most` for the scalars together.
std::vector<std::size_t> cells_of(std::span<const kernels::Axis> axes, std::size_t most) {
  std::vector<std::size_t> cells;
  for (const kernels::Axis& axis : axes)
    cells.push_back(axis.components == 1 ? axis.targets.size() : 1);
  while (std::reduce(cells.begin(), cells.end(), std::size_t{1}, std::multiplies()) > most)
    --*std::max_element(cells.begin(), cells.end());
  return cells;
}

}  // namespace

InvariantKey::Part InvariantKey::part_of(const Encoder& encoder, std::size_t channel) {
  const kernels::Grid& grid = encoder.grids()[channel];
  const auto axes = grid.axes();
  Part part{Encoder::descriptor_field(channel),
            static_cast<float>(encoder.recipe().channels[channel].weight),
            std::vector<std::uint16_t>(grid.bins())};
  const auto add_axis = [&](std::size_t axis, std::size_t cells) {
    const std::size_t size = axes[axis].targets.size();
    const std::size_t stride = grid.stride(axis);
    for (std::size_t bin = 0; bin < grid.bins(); ++bin)
      part.pool_of_bin[bin] = part.pool_of_bin[bin] * cells + bin / stride % size * cells / size;
  };
  // A second direction axis is summed away.
  const auto sphere = std::find_if(axes.begin(), axes.end(),
                                   [](const kernels::Axis& axis) { return axis.components > 1; });
  const std::vector<std::size_t> cells =
      cells_of(axes, sphere == axes.end() ? kMostPlainCells : kMostSphericalCells);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    add_axis(axis, cells[axis]);
    part.cells *= cells[axis];
  }
  if (sphere == axes.end()) return part;

  part.directions = sphere->targets.size();
  add_axis(sphere - axes.begin(), part.directions);
  // With two directions to a harmonic, the fit is well conditioned.
  part.degrees = std::min(kMostDegrees, static_cast<std::size_t>(std::sqrt(part.directions / 2)));
  part.analysis = analysis_of(*sphere, static_cast<int>(part.degrees));
  return part;
}

InvariantKey::InvariantKey(const Encoder& encoder, Metric metric) : metric_(std::move(metric)) {
  for (const std::size_t channel : chosen_channels(encoder.recipe(), metric_)) {
    const Part& part = parts_.emplace_back(part_of(encoder, channel));
    size_ += part.cells * part.degrees;
    // A part's length is about its weight, and two without negative values are at most at right
    // angles. The rest is room for the fit.
    reach_ = std::hypot(reach_, 2 * part.weight);
  }
  if (metric_.size_weight > 0) ++size_;
  reach_ = std::hypot(reach_, kKeyPerDistance * metric_.size_weight * kSizeDoublings);
}

std::vector<float> InvariantKey::of(const ModelList& models, std::size_t model) const {
  std::vector<float> key;
  key.reserve(size_);
  for (const Part& part : parts_) {
    const auto* bins =
        reinterpret_cast<const std::uint16_t*>(models.field(part.field, model).data());
    const auto directions = static_cast<Eigen::Index>(part.directions);
    Eigen::MatrixXf pools =
        Eigen::MatrixXf::Zero(directions, static_cast<Eigen::Index>(part.cells));
    for (std::size_t bin = 0; bin < part.pool_of_bin.size(); ++bin)
      pools.data()[part.pool_of_bin[bin]] += static_cast<float>(bins[bin]);
    // Euclidean distance follows L1 far better between square roots.
    pools = (pools / std::max(pools.sum(), 1.0F)).cwiseSqrt();
    const auto degrees = static_cast<Eigen::Index>(part.degrees);
    const Eigen::MatrixXf coefficients =
        Eigen::MatrixXf::Map(part.analysis.data(), directions, degrees * degrees).transpose() *
        pools;
    for (Eigen::Index cell = 0; cell < pools.cols(); ++cell) {
      for (Eigen::Index degree = 0; degree < degrees; ++degree) {
        key.push_back(part.weight *
                      coefficients.col(cell).segment(degree * degree, 2 * degree + 1).norm());
      }
    }
  }
  if (metric_.size_weight > 0) {
    key.push_back(static_cast<float>(kKeyPerDistance * metric_.size_weight *
                                     doublings_of(pose_of(models, model), metric_)));
  }
  return key;
}

}  // namespace shapedex
