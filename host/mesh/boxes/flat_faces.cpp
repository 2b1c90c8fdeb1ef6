#include "host/mesh/boxes/flat_faces.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <cmath>

namespace shapedex {
namespace {

// Shares of the area. They are not round, because those of boxes and prisms are.
constexpr float kLeastFirstShare = 0.097F;
constexpr float kLeastSecondShare = 0.033F;
constexpr float kLeastFrameShare = 0.47F;
constexpr float kLeastCandidateShare = 0.02F;

constexpr float kLargestSine = 2e-3F;  // Between normals that count as parallel.
constexpr std::size_t kCandidates = 6;

struct NormalCell {
  float share = 0;
  float largest = 0;
  Eigen::Vector3f normal;  // Of the largest triangle, which is the most exact.
};

// A normal and its opposite fall into one cell.
std::size_t cell_of(const FaceSample& n) {
  constexpr float kSteps = 40.3F;
  const float scale = std::copysign(kSteps / (std::abs(n.x) + std::abs(n.y) + std::abs(n.z)),
                                    0.53F * n.x + 0.71F * n.y + 0.29F * n.z);
  const auto step = [&](float value) { return static_cast<std::uint32_t>(value * scale + 64.57F); };
  return (step(n.x) * 0x9E3779B1 + step(n.y) * 0x85EBCA77 + step(n.z) * 0xC2B2AE3D) >> 25;
}

float share_along(std::span<const FaceSample> samples, const Eigen::Vector3f& axis) {
  const float x = axis[0];
  const float y = axis[1];
  const float z = axis[2];
  float share = 0;
  for (const FaceSample& n : samples) {
    const float length = n.x * x + n.y * y + n.z * z;
    const float squared = n.x * n.x + n.y * n.y + n.z * n.z;
    share +=
        n.share * static_cast<float>(length * length > (1 - kLargestSine * kLargestSine) * squared);
  }
  return share;
}

}  // namespace

// Hashed normals name the candidates, and a pass over the samples weighs each.
FlatAxes flat_axes(std::span<const FaceSample> samples) {
  std::array<NormalCell, 128> cells;
  for (const FaceSample& sample : samples) {
    NormalCell& cell = cells[cell_of(sample)];
    cell.share += sample.share;
    const float squared = sample.x * sample.x + sample.y * sample.y + sample.z * sample.z;
    if (squared > cell.largest) cell = {cell.share, squared, {sample.x, sample.y, sample.z}};
  }
  auto* end = std::remove_if(cells.begin(), cells.end(), [](const NormalCell& cell) {
    return cell.share < kLeastCandidateShare;
  });
  const auto is_heavier = [](const auto& a, const auto& b) { return a.share > b.share; };
  std::sort(cells.begin(), end, is_heavier);
  if (end == cells.begin() || cells[0].share < kLeastFirstShare / 2) return {};
  const std::span found(cells.begin(), std::min(end, cells.begin() + kCandidates));
  for (NormalCell& cell : found) cell.share = share_along(samples, cell.normal.normalized());
  std::sort(found.begin(), found.end(), is_heavier);
  if (found[0].share < kLeastFirstShare) return {};
  for (NormalCell& cell : found) cell.normal.normalize();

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
