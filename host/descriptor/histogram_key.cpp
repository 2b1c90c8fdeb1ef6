#include "host/descriptor/histogram_key.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "host/descriptor/features.h"

namespace shapedex {
namespace {

// Finer cells lengthen the key and find hardly any more neighbours.
constexpr std::size_t kMostPlainCells = 64;
constexpr std::size_t kMostSphericalCells = 8;
constexpr std::size_t kMostMomentCells = 2;

// Moments of a coarse grid are the least exact of the invariants, and do better when they count
// less.
constexpr double kMomentShare = 2.0 / 3;

// How many cells each axis keeps: one for a vector, and `most` for the scalars together.
std::vector<std::size_t> cells_of(std::span<const kernels::Axis> axes, std::size_t most) {
  std::vector<std::size_t> cells;
  for (const kernels::Axis& axis : axes)
    cells.push_back(axis.components == 1 ? axis.targets.size() : 1);
  while (std::reduce(cells.begin(), cells.end(), std::size_t{1}, std::multiplies()) > most)
    --*std::max_element(cells.rbegin(), cells.rend());
  return cells;
}

std::optional<std::size_t> first_axis(const Channel& channel, FeatureTraits::Kind kind) {
  for (std::size_t axis = 0; axis < channel.axes.size(); ++axis) {
    if (traits(channel.axes[axis]).kind == kind) return axis;
  }
  return std::nullopt;
}

}  // namespace

HistogramKey::HistogramKey(const Histogram& histogram)
    : histogram_(&histogram),
      weight_(static_cast<float>(histogram.channel().weight)),
      cells_(histogram.symmetry().bins),
      pool_of_bin_(cells_) {
  std::iota(pool_of_bin_.begin(), pool_of_bin_.end(), 0);
}

HistogramKey::HistogramKey(const Histogram& histogram, const kernels::Grid& grid)
    : histogram_(&histogram), cells_(1), pool_of_bin_(grid.bins()) {
  const Channel& channel = histogram.channel();
  const auto axes = grid.axes();
  // A second direction axis is summed away.
  const auto position = first_axis(channel, FeatureTraits::kPosition);
  const auto direction = first_axis(channel, FeatureTraits::kDirection);
  weight_ = static_cast<float>(channel.weight * (position ? kMomentShare : 1));
  if (position) {
    harmonics_ = harmonic_moments(axes[*position], direction ? &axes[*direction] : nullptr);
  } else if (direction) {
    harmonics_ = spherical_harmonics(axes[*direction]);
  }

  const auto add_axis = [&](std::size_t axis, std::size_t kept) {
    const std::size_t size = axes[axis].targets.size();
    const std::size_t stride = grid.stride(axis);
    for (std::size_t bin = 0; bin < grid.bins(); ++bin)
      pool_of_bin_[bin] = pool_of_bin_[bin] * kept + bin / stride % size * kept / size;
  };
  const std::vector<std::size_t> kept = cells_of(axes, position    ? kMostMomentCells
                                                       : direction ? kMostSphericalCells
                                                                   : kMostPlainCells);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    add_axis(axis, kept[axis]);
    cells_ *= kept[axis];
  }
  for (const auto axis : {position, direction}) {
    if (axis) add_axis(*axis, axes[*axis].targets.size());
  }
}

void HistogramKey::add_pose(const std::uint16_t* bins, std::span<float> out) const {
  const auto points = static_cast<Eigen::Index>(harmonics_.points);
  Eigen::MatrixXf pools = Eigen::MatrixXf::Zero(points, static_cast<Eigen::Index>(cells_));
  for (std::size_t bin = 0; bin < pool_of_bin_.size(); ++bin)
    pools.data()[pool_of_bin_[bin]] += static_cast<float>(bins[bin]);
  // Euclidean distance follows L1 far better between square roots.
  pools = (pools / std::max(pools.sum(), 1.0F)).cwiseSqrt();
  const auto analysis =
      Eigen::MatrixXf::Map(harmonics_.analysis.data(), points,
                           static_cast<Eigen::Index>(harmonics_.analysis.size()) / points);
  auto value = out.begin();
  for (const auto& cell : pools.colwise()) {
    const Eigen::VectorXf coefficients = analysis.transpose() * cell;
    const float* set = coefficients.data();
    for (const std::size_t size : harmonics_.set_sizes) {
      // A set of one is not mixed at all, so its sign counts too.
      const float invariant =
          size == 1 ? *set : std::sqrt(std::inner_product(set, set + size, set, 0.0F));
      *value++ += weight_ * invariant / static_cast<float>(histogram_->symmetry().poses);
      set += size;
    }
  }
}

void HistogramKey::write(const ModelList& models, std::size_t model, std::span<float> out) const {
  const auto bins = histogram_->stored(models, model);
  for (std::size_t first = 0; first < bins.size(); first += pool_of_bin_.size())
    add_pose(&bins[first], out);
}

}  // namespace shapedex
