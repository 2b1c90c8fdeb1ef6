#include "kernels/contexts/model.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "kernels/contexts/sampling.h"
#include "kernels/math/scalar.h"

namespace shapedex::kernels::contexts {
namespace {

using Vec3 = math::Vec3<float>;

// More would spread the samples a little more evenly, but retrieve no better.
constexpr std::size_t kCandidatesPerSample = 20;
constexpr std::size_t kLeastCandidates = 2048;

std::vector<Vec3> posed(std::span<const Point> points, const Pose& pose) {
  const auto frame = math::frame_of<float>(pose);
  std::vector<Vec3> result;
  result.reserve(points.size());
  for (const auto [x, y, z] : points) {
    result.push_back(rotated(frame, Vec3{x, y, z} - frame.centre) * frame.inverse_radius);
  }
  return result;
}

// The axes are exact. The scale and the heaviest-axis flip come from the candidates, which unlike
// Simpson's rule do not care how large the triangles are.
Pose pose_of(const MeshView& mesh, std::span<const Point> candidates, bool principal_axes) {
  Moments moments{};
  for (const Face face : mesh.faces) {
    add_moments(math::triangle_at<double>(mesh.vertices.data(), face), moments.data());
  }
  const Pose principal = principal_pose(moments);
  Extents extents{};
  math::ExtentIntegrand<double> integrand{principal.area, extents.data()};
  for (const auto [x, y, z] : posed(candidates, principal)) {
    integrand.add({x, y, z}, 1.0 / candidates.size());
  }
  Pose pose = signed_pose(principal, extents);
  if (!principal_axes) pose.axes = {1, 0, 0, 0, 1, 0, 0, 0, 1};
  return pose;
}

// Starts from the point that is farthest from the centre.
std::vector<std::size_t> farthest_first(std::span<const Vec3> points, std::size_t count) {
  std::vector<float> xs, ys, zs;
  for (const auto [x, y, z] : points) {
    xs.push_back(x);
    ys.push_back(y);
    zs.push_back(z);
  }
  // Squared distances order like their bits, and the compiler vectorises a maximum of integers.
  std::vector<std::int32_t> gaps;
  std::vector<std::size_t> chosen;
  for (Vec3 last{}; chosen.size() < count; last = points[chosen.back()]) {
    if (chosen.size() <= 1) gaps.assign(points.size(), std::numeric_limits<std::int32_t>::max());
    std::int32_t widest = 0;
    for (std::size_t i = 0; i < gaps.size(); ++i) {
      const Vec3 offset = Vec3{xs[i], ys[i], zs[i]} - last;
      gaps[i] = std::min(gaps[i], std::bit_cast<std::int32_t>(dot(offset, offset)));
      widest = std::max(widest, gaps[i]);
    }
    chosen.push_back(std::find(gaps.begin(), gaps.end(), widest) - gaps.begin());
  }
  return chosen;
}

std::array<float, 3> heaviness_of(std::span<const Vec3> points) {
  constexpr float kLeastDeviation = 0.01F;
  Vec3 squares{};
  for (const auto [x, y, z] : points) squares = squares + Vec3{x * x, y * y, z * z};
  std::array shares{squares.x, squares.y, squares.z};
  for (float& share : shares) share = std::max(std::sqrt(share / points.size()), kLeastDeviation);
  const float sum = shares[0] + shares[1] + shares[2];
  for (float& share : shares) share /= sum;
  return shares;
}

// Each point is shared among the eight nearest cells, and the outer cells have no end.
Outline::Occupancy occupancy_of(std::span<const Vec3> points) {
  constexpr int kSide = Outline::kSide;
  constexpr float kCell = 0.45F;  // In mean radii.
  std::array<float, sizeof(Outline::Occupancy)> shares{};
  for (const auto [x, y, z] : points) {
    std::array at{x, y, z};
    std::array<int, 3> low{};
    for (int k = 0; k < 3; ++k) {
      at[k] = std::clamp(at[k] / kCell + (kSide - 1) / 2.0F, 0.0F, kSide - 1.0F);
      low[k] = std::min(static_cast<int>(at[k]), kSide - 2);
      at[k] -= low[k];
    }
    for (int corner = 0; corner < 8; ++corner) {
      int cell = 0;
      float share = 1;
      for (int k = 0; k < 3; ++k) {
        const int upper = corner >> k & 1;
        cell = cell * kSide + low[k] + upper;
        share *= upper != 0 ? at[k] : 1 - at[k];
      }
      shares[cell] += share;
    }
  }
  Outline::Occupancy occupancy;
  std::transform(shares.begin(), shares.end(), occupancy.begin(), [&](float share) {
    return std::min(std::lround(512 * std::sqrt(share / points.size())), 255L);
  });
  return occupancy;
}

std::int16_t fixed(float coordinate) {
  return static_cast<std::int16_t>(
      std::lround(std::clamp(coordinate / Sample::kStep, -32767.0F, 32767.0F)));
}

}  // namespace

Model describe(const MeshView& mesh, const Sampling& sampling) {
  const std::vector<Point> candidates = sample_by_area(
      mesh, std::max(kLeastCandidates, kCandidatesPerSample * sampling.samples), sampling.seed);
  const Pose pose = pose_of(mesh, candidates, sampling.principal_axes);
  const std::vector<Vec3> points = posed(candidates, pose);
  const auto frame = math::frame_of<double>(pose);
  const bool left_handed = dot(cross(frame.x_axis, frame.y_axis), frame.z_axis) < 0;
  Model model{{heaviness_of(points), occupancy_of(points), left_handed ? 1U : 0U}, {}, {}};
  for (const std::size_t i : farthest_first(points, sampling.samples)) {
    model.samples.push_back({{fixed(points[i].x), fixed(points[i].y), fixed(points[i].z)}});
    model.places.push_back(candidates[i]);
  }
  return model;
}

}  // namespace shapedex::kernels::contexts
