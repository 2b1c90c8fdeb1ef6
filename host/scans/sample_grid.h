#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/scans/descent.h"
#include "host/scans/model_views.h"

namespace shapedex::scans {

/// A model's surface as a disc around each of its samples, with a grid that names the nearest
/// sample to each cell. A contact takes a few nanoseconds, and is right to about a cell.
class SampleGrid {
 public:
  SampleGrid(const SampleSet& set, std::size_t cells);

  [[nodiscard]] std::span<const Sample> samples() const { return samples_; }

  [[nodiscard]] Contact contact(const Sample& moved) const {
    const Sample& near = nearest(moved.place);
    const Vector3f arm = moved.place - near.place;
    const float height = arm.dot(near.normal);
    const float agreement = std::abs(moved.normal.dot(near.normal));
    const Vector3f across = arm - height * near.normal;
    if (across.squaredNorm() <= disc_ * disc_)
      return {height < 0 ? Vector3f(-near.normal) : near.normal, std::abs(height), agreement};
    const Vector3f gap = arm - across * (disc_ / across.norm());
    const float distance = gap.norm();
    return {gap / (distance + 1e-20F), distance, agreement};
  }

  /// The sum, over the scan's samples, of a misfit from 0 to 1 that is half at about `reach`. It
  /// gives up once that passes `limit`.
  [[nodiscard]] float misfit(std::span<const Sample> samples, const Motion& motion, float reach,
                             float limit = HUGE_VALF) const;

 private:
  [[nodiscard]] const Sample& nearest(const Vector3f& place) const {
    const auto along = [&](int axis) {
      return static_cast<int>(
          std::min(std::max(0.0F, (place[axis] - corner_[axis]) * inverse_cell_), last_[axis]));
    };
    return samples_[nearest_[(along(2) * sides_.y() + along(1)) * sides_.x() + along(0)]];
  }

  std::vector<Sample> samples_;
  Vector3f corner_, last_;
  Eigen::Vector3i sides_;
  float inverse_cell_, disc_;
  std::vector<std::uint16_t> nearest_;
};

}  // namespace shapedex::scans
