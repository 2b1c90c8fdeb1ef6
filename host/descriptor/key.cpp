#include "host/descriptor/key.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "host/descriptor/features.h"
#include "host/search/channels.h"

namespace shapedex {
namespace {

// Finer cells lengthen the key and find hardly any more neighbours.
constexpr std::size_t kMostPlainCells = 64;
constexpr std::size_t kMostSphericalCells = 8;
constexpr std::size_t kMostMomentCells = 2;

// Moments of a coarse grid are the least exact of the invariants, and do better when they count
// less.
constexpr double kMomentShare = 2.0 / 3;

// Near keys lie about this share of their models' distance apart, and size has to keep in step.
constexpr double kKeyPerDistance = 0.4;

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

InvariantKey::Part::Part(const Encoder& encoder, std::size_t number)
    : field(Encoder::descriptor_field(number)), poses(encoder.grids()[number].poses()) {
  const Channel& channel = encoder.recipe().channels[number];
  const kernels::Grid& grid = encoder.grids()[number];
  const auto axes = grid.axes();
  // A second direction axis is summed away.
  const auto position = first_axis(channel, FeatureTraits::kPosition);
  const auto direction = first_axis(channel, FeatureTraits::kDirection);
  weight = static_cast<float>(channel.weight * (position ? kMomentShare : 1));
  if (position) {
    harmonics = harmonic_moments(axes[*position], direction ? &axes[*direction] : nullptr);
  } else if (direction) {
    harmonics = spherical_harmonics(axes[*direction]);
  }

  pool_of_bin.resize(grid.bins());
  const auto add_axis = [&](std::size_t axis, std::size_t kept) {
    const std::size_t size = axes[axis].targets.size();
    const std::size_t stride = grid.stride(axis);
    for (std::size_t bin = 0; bin < grid.bins(); ++bin)
      pool_of_bin[bin] = pool_of_bin[bin] * kept + bin / stride % size * kept / size;
  };
  const std::vector<std::size_t> kept =
      cells_of(axes, position    ? kMostMomentCells
                     : direction ? kMostSphericalCells
                     // Neighbouring shapemes are not alike, so they cannot be pooled.
                     : channel.shapemes > 0 ? grid.bins()
                                            : kMostPlainCells);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    add_axis(axis, kept[axis]);
    cells *= kept[axis];
  }
  for (const auto axis : {position, direction}) {
    if (axis) add_axis(*axis, axes[*axis].targets.size());
  }
}

void InvariantKey::Part::add_pose(const std::uint16_t* bins, std::span<float> out) const {
  const auto points = static_cast<Eigen::Index>(harmonics.points);
  Eigen::MatrixXf pools = Eigen::MatrixXf::Zero(points, static_cast<Eigen::Index>(cells));
  for (std::size_t bin = 0; bin < pool_of_bin.size(); ++bin)
    pools.data()[pool_of_bin[bin]] += static_cast<float>(bins[bin]);
  // Euclidean distance follows L1 far better between square roots.
  pools = (pools / std::max(pools.sum(), 1.0F)).cwiseSqrt();
  const auto analysis =
      Eigen::MatrixXf::Map(harmonics.analysis.data(), points,
                           static_cast<Eigen::Index>(harmonics.analysis.size()) / points);
  auto value = out.begin();
  for (const auto& cell : pools.colwise()) {
    const Eigen::VectorXf coefficients = analysis.transpose() * cell;
    const float* set = coefficients.data();
    for (const std::size_t size : harmonics.set_sizes) {
      // A set of one is not mixed at all, so its sign counts too.
      const float invariant =
          size == 1 ? *set : std::sqrt(std::inner_product(set, set + size, set, 0.0F));
      *value++ += weight * invariant / static_cast<float>(poses);
      set += size;
    }
  }
}

InvariantKey::InvariantKey(const Encoder& encoder, Metric metric) : metric_(std::move(metric)) {
  for (const std::size_t channel : chosen_channels(encoder.recipe(), metric_)) {
    const Part& part = parts_.emplace_back(encoder, channel);
    size_ += part.size();
    // A part's length is about its weight. The rest is room for sets that overlap.
    reach_ = std::hypot(reach_, 2 * part.weight);
  }
  if (metric_.size_weight > 0) ++size_;
  reach_ = std::hypot(reach_, kKeyPerDistance * metric_.size_weight * kSizeDoublings / 2);
}

std::vector<float> InvariantKey::of(const ModelList& models, std::size_t model) const {
  std::vector<float> key(size_);
  std::span<float> rest = key;
  for (const Part& part : parts_) {
    const auto* bins =
        reinterpret_cast<const std::uint16_t*>(models.field(part.field, model).data());
    for (std::size_t pose = 0; pose < part.poses; ++pose)
      part.add_pose(bins + pose * part.pool_of_bin.size(), rest);
    rest = rest.subspan(part.size());
  }
  models.require_readable();
  if (metric_.size_weight > 0) {
    const double doublings = doublings_of(pose_of(models, model), metric_) - kSizeDoublings / 2;
    key.back() = static_cast<float>(kKeyPerDistance * metric_.size_weight * doublings);
  }
  return key;
}

}  // namespace shapedex
