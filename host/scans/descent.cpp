#include "host/scans/descent.h"

#include <Eigen/Cholesky>
#include <algorithm>

namespace shapedex::scans {

float step_by(std::span<const Sample> samples, std::span<const Contact> contacts, float reach,
              bool may_rescale, Pose& pose) {
  // A turn, a shift, the logarithm of a scale, and the distance to close.
  using Row = Eigen::Matrix<float, 8, 1>;
  // Holds back a motion that little resists, such as a washer's turn, from following the noise.
  constexpr float kDamping = 3e-4F;
  constexpr float kLongestStep = 0.3F;
  const Motion motion(pose);
  Eigen::Matrix<float, 8, 8> sums = Eigen::Matrix<float, 8, 8>::Zero();
  float total = 1e-20F;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const auto& [direction, in_model, agreement] = contacts[i];
    const Vector3f arm = motion.turn * samples[i].place;
    const float distance = in_model / motion.scale;
    const float weight =
        (0.1F + agreement * agreement) / (1 + distance * distance / (reach * reach));
    const Vector3f turn = arm.cross(direction);
    const float growth = may_rescale ? arm.dot(direction) - distance : 0;
    const Row row{turn.x(),      turn.y(),      turn.z(), direction.x(),
                  direction.y(), direction.z(), growth,   distance};
    sums.noalias() += (weight * row).lazyProduct(row.transpose());
    total += weight;
  }
  Eigen::Matrix<float, 7, 7> curvature = sums.topLeftCorner<7, 7>();
  curvature.diagonal().array() += kDamping * total;
  Eigen::Matrix<float, 7, 1> step = -curvature.llt().solve(sums.topRightCorner<7, 1>());
  const float length = step.norm();
  if (!std::isfinite(length)) return 0;
  if (length > kLongestStep) step *= kLongestStep / length;
  const Eigen::Quaterniond turn(1, step[0] / 2, step[1] / 2, step[2] / 2);
  pose.rotation = turn.normalized() * pose.rotation;
  pose.translation += pose.scale * step.segment<3>(3).cast<double>();
  pose.scale *= std::exp(static_cast<double>(step[6]));
  return length;
}

void keep_distinct(std::vector<Placed>& poses, std::size_t most, float apart) {
  std::vector<std::pair<float, std::uint32_t>> order;
  for (const Placed& placed : poses) order.emplace_back(placed.cost, order.size());
  std::ranges::sort(order);
  std::vector<Placed> kept;
  for (std::size_t i = 0; i < order.size() && kept.size() < most; ++i) {
    const Pose& pose = poses[order[i].second].pose;
    const auto is_near = [&](const Placed& other) {
      return (pose.scale * pose.rotation - other.pose.scale * other.pose.rotation).squaredNorm() /
                     3 +
                 (pose.translation - other.pose.translation).squaredNorm() <
             apart * apart * pose.scale * pose.scale;
    };
    if (std::ranges::none_of(kept, is_near)) kept.push_back(poses[order[i].second]);
  }
  poses = std::move(kept);
}

}  // namespace shapedex::scans
