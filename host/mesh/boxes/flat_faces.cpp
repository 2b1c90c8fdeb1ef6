#include "host/mesh/boxes/flat_faces.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

namespace shapedex {
namespace {

// Shares of the area. They are not round, because those of boxes and prisms are.
constexpr float kLeastFirstShare = 0.097F;
constexpr float kLeastSecondShare = 0.033F;
constexpr float kLeastFrameShare = 0.47F;
constexpr float kLeastCandidateShare = 0.03F;

constexpr float kLargestSine = 2e-3F;  // Between normals that count as parallel.
constexpr std::size_t kCandidates = 6;

struct NormalCell {
  float share;
  Eigen::Vector3f normal;
};

// The samples as unit vectors, laid out for the compiler to vectorise the loops.
class UnitNormals {
 public:
  explicit UnitNormals(std::span<const FaceSample> samples) : count_(samples.size()) {
    for (std::size_t i = 0; i < count_; ++i) {
      const auto [x, y, z, share] = samples[i];
      length_[i] = std::sqrt(x * x + y * y + z * z) + 1e-30F;
      // A normal and its opposite become one.
      const float scale = std::copysign(1 / length_[i], 0.53F * x + 0.71F * y + 0.29F * z);
      x_[i] = x * scale, y_[i] = y * scale, z_[i] = z * scale;
      weights_[i] = static_cast<std::int32_t>(share * kWhole);
    }
  }

  // Those cells of a hash table that have a share worth a look, each with the normal of its largest
  // triangle, which is the most exact.
  [[nodiscard]] std::vector<NormalCell> heavy_cells() const {
    constexpr int kCellBits = 7;
    std::array<std::int32_t, 1 << kCellBits> weights{};
    std::array<std::uint32_t, 1 << kCellBits> largest{};  // The area's high bits, and the sample.
    for (std::uint32_t i = 0; i < count_; ++i) {
      const auto step = [](float value) {
        return static_cast<std::int32_t>(value * 30.3F + 32.57F);
      };
      const std::uint32_t cell =
          (step(x_[i]) * 0x9E3779B1U + step(y_[i]) * 0x85EBCA77U + step(z_[i]) * 0xC2B2AE3DU) >>
          (32 - kCellBits);
      weights[cell] += weights_[i];
      const auto area = std::bit_cast<std::uint32_t>(length_[i]);
      largest[cell] = std::max(largest[cell], area - area % kSlots + i);
    }
    std::vector<NormalCell> cells;
    cells.reserve(1 / kLeastCandidateShare);
    for (std::size_t cell = 0; cell < weights.size(); ++cell) {
      if (weights[cell] < static_cast<std::int32_t>(kLeastCandidateShare * kWhole)) continue;
      const std::uint32_t i = largest[cell] % kSlots;
      cells.push_back({weights[cell] / kWhole, {x_[i], y_[i], z_[i]}});
    }
    return cells;
  }

  [[nodiscard]] float share_along(const Eigen::Vector3f& axis) const {
    std::int32_t sum = 0;
    for (std::size_t i = 0; i < count_; ++i) {
      const float cosine = x_[i] * axis[0] + y_[i] * axis[1] + z_[i] * axis[2];
      sum += weights_[i] &
             -static_cast<std::int32_t>(std::abs(cosine) > 1 - kLargestSine * kLargestSine / 2);
    }
    return sum / kWhole;
  }

 private:
  static constexpr float kWhole = 1 << 20;
  static constexpr std::uint32_t kSlots = kFaceSamples;

  std::size_t count_;
  std::array<float, kSlots> x_, y_, z_, length_;
  std::array<std::int32_t, kSlots> weights_;
};

}  // namespace

// Hashed normals name the candidates, and a pass over the samples weighs each.
FlatAxes flat_axes(std::span<const FaceSample> samples) {
  const UnitNormals normals(samples);
  std::vector<NormalCell> found = normals.heavy_cells();
  const auto is_heavier = [](const auto& a, const auto& b) { return a.share > b.share; };
  std::sort(found.begin(), found.end(), is_heavier);
  if (found.empty() || found[0].share < kLeastFirstShare / 2) return {};
  found.resize(std::min(found.size(), kCandidates));
  for (NormalCell& cell : found) cell.share = normals.share_along(cell.normal);
  std::sort(found.begin(), found.end(), is_heavier);
  if (found[0].share < kLeastFirstShare) return {};

  FlatAxes axes{found[0].normal, std::nullopt};
  float most = kLeastFrameShare;
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (std::size_t j = i + 1; j < found.size() && found[j].share > kLeastSecondShare; ++j) {
      if (std::abs(found[i].normal.dot(found[j].normal)) > kLargestSine) continue;
      const Eigen::Vector3f third = found[i].normal.cross(found[j].normal).normalized();
      float share = found[i].share + found[j].share;
      const auto last = std::find_if(found.begin(), found.end(), [&](const NormalCell& cell) {
        return cell.normal.cross(third).norm() < kLargestSine;
      });
      if (last != found.end()) share += last->share;
      if (share <= most) continue;
      most = share * 1.001F;  // The same frame, from lighter axes, is no better.
      axes = {found[i].normal, third.cross(found[i].normal)};
    }
  }
  return axes;
}

}  // namespace shapedex
