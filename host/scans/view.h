// A view is the part of a surface that a scanner sees. Its code is two densities of the features
// of pairs of its points (Wahl et al. 2003), which no turn or scaling changes. Its principal axes
// give its size, and a pose to start fitting from.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "host/scans/points.h"
#include "kernels/backend.h"

namespace shapedex::scans {

/// Indexes store it as it is laid out here.
struct View {
  std::array<float, 3> centre;
  std::array<float, 3> spread;  ///< Standard deviations, rising. All 0 if nothing is seen.
  std::array<float, 4> axes;    ///< The quaternion that takes x, y and z to those directions.
  std::array<std::uint8_t, 128> code;

  [[nodiscard]] float radius() const { return Vector3f(spread.data()).norm(); }
  [[nodiscard]] Matrix3f rotation() const {
    return Eigen::Quaternionf(axes.data()).toRotationMatrix();
  }
};

/// Of each subset of some samples by area, from so many pairs. The back end sums the densities.
std::vector<View> describe_views(std::span<const Sample> samples,
                                 std::span<const std::vector<std::uint32_t>> subsets,
                                 std::size_t pairs, kernels::Backend& backend);

/// How unlike a scan's view a model's is. `scale` takes the scan's lengths to the model's, and is 0
/// if it is not known.
float view_distance(const View& scan, const View& model, float scale);

}  // namespace shapedex::scans
