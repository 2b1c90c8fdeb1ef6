#include "host/scans/sample_grid.h"

#include <array>

namespace shapedex::scans {
namespace {

// For each cell, the nearest sample so far and the way to it from the cell's centre, in cells.
struct Offsets {
  explicit Offsets(std::size_t cells)
      : along{std::vector(cells, 1e4F), std::vector(cells, 1e4F), std::vector(cells, 1e4F)},
        numbers(cells) {}

  // Offers `count` cells, `stride` apart, the samples of their neighbours `step` cells back, which
  // lie one cell against `sign` along an axis.
  void offer(int first, int count, int stride, int step, int axis, float sign) {
    float* __restrict const x = along[axis].data();
    float* __restrict const y = along[(axis + 1) % 3].data();
    float* __restrict const z = along[(axis + 2) % 3].data();
    std::uint32_t* __restrict const number = numbers.data();
#pragma GCC ivdep
    for (int i = 0; i < count; ++i) {
      const int to = first + i * stride;
      const int from = to - step;
      const float own[] = {x[to], y[to], z[to]};
      const float other[] = {x[from] - sign, y[from], z[from]};
      const std::uint32_t known[] = {number[to], number[from]};
      const bool is_nearer = other[0] * other[0] + other[1] * other[1] + other[2] * other[2] <
                             own[0] * own[0] + own[1] * own[1] + own[2] * own[2];
      x[to] = is_nearer ? other[0] : own[0];
      y[to] = is_nearer ? other[1] : own[1];
      z[to] = is_nearer ? other[2] : own[2];
      number[to] = is_nearer ? known[1] : known[0];
    }
  }

  // Two sweeps along each axis (Danielsson 1980).
  void sweep(const Eigen::Vector3i& sides) {
    const int row = sides.x();
    const int slice = row * sides.y();
    for (int axis = 0; axis < 3; ++axis) {
      for (const int sign : {1, -1}) {
        for (int i = 1; i < sides[axis]; ++i) {
          const int at = sign > 0 ? i : sides[axis] - 1 - i;
          if (axis == 0) offer(at, sides.y() * sides.z(), row, sign, 0, sign);
          for (int z = 0; axis == 1 && z < sides.z(); ++z)
            offer(z * slice + at * row, row, 1, sign * row, 1, sign);
          if (axis == 2) offer(at * slice, slice, 1, sign * slice, 2, sign);
        }
      }
    }
  }

  std::array<std::vector<float>, 3> along;
  std::vector<std::uint32_t> numbers;
};

}  // namespace

SampleGrid::SampleGrid(const SampleSet& set, std::size_t cells) : samples_(set.unpacked()) {
  Eigen::AlignedBox3f box;
  for (const Sample& sample : samples_) box.extend(sample.place);
  const Vector3f sizes = box.sizes().array() + 0.03F * box.sizes().maxCoeff() + 1e-4F;
  const float cell = std::cbrt(sizes.prod() / static_cast<float>(cells));
  inverse_cell_ = 1 / cell;
  sides_ = (sizes / cell).cast<int>().array() + 1;
  last_ = sides_.cast<float>().array() - 1;
  corner_ = box.center() - sides_.cast<float>() * cell / 2;
  disc_ = 0.6F * (std::sqrt(set.area / kSamples) + cell);

  Offsets offsets(sides_.prod());
  auto& [x, y, z] = offsets.along;
  for (std::uint32_t i = 0; i < kSamples; ++i) {
    const Vector3f place = (samples_[i].place - corner_) * inverse_cell_;
    const Eigen::Vector3i home = place.cwiseMin(last_).cast<int>();
    const Vector3f arm = place.array() - home.cast<float>().array() - 0.5F;
    const int at = (home.z() * sides_.y() + home.y()) * sides_.x() + home.x();
    if (arm.squaredNorm() >= Vector3f(x[at], y[at], z[at]).squaredNorm()) continue;
    std::tie(x[at], y[at], z[at], offsets.numbers[at]) = std::tuple(arm.x(), arm.y(), arm.z(), i);
  }
  offsets.sweep(sides_);
  nearest_.assign(offsets.numbers.begin(), offsets.numbers.end());
}

float SampleGrid::misfit(std::span<const Sample> samples, const Motion& motion, float reach,
                         float limit) const {
  constexpr float kNormalShare = 0.25F;
  const float squared_reach = reach * reach * motion.scale * motion.scale;
  float sum = 0;
  for (std::size_t i = 0; i < samples.size() && sum <= limit; ++i) {
    const Sample moved = motion(samples[i]);
    const Sample& near = nearest(moved.place);
    const Vector3f arm = moved.place - near.place;
    const float height = arm.dot(near.normal);
    const float squared = std::max(height * height, arm.squaredNorm() - 2 * disc_ * disc_);
    const float agreement = std::abs(moved.normal.dot(near.normal));
    sum += 1 - squared_reach / (squared_reach + squared) * (1 - kNormalShare * (1 - agreement));
  }
  return sum;
}

}  // namespace shapedex::scans
