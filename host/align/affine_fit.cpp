#include "host/align/affine_fit.h"

#include <Eigen/Cholesky>
#include <algorithm>

#include "host/io/sequences.h"

namespace shapedex::align {
namespace {

constexpr int kSteps = 14;
constexpr std::size_t kAffineSamples = 128;
constexpr double kDamping = 1e-3;

// Points are in the target's radii about its centre.
struct AffineContact {
  Vector on_source, gap;
};

}  // namespace

double affine_misfit(const Surface& target, const Surface& source, const Similarity& start) {
  const Eigen::Affine3d in_radii(Similarity::taking(target.centre(), Vector::Zero(),
                                                    Matrix::Identity(), 1 / target.rms_radius())
                                     .matrix());
  Eigen::Affine3d forward(start.matrix());
  std::vector<std::uint32_t> hints(2 * kAffineSamples);
  double least = kAnyReach;
  for (int step = 0; step < kSteps; ++step) {
    const Eigen::Affine3d back = forward.inverse();
    if (!back.matrix().allFinite()) break;
    std::vector<AffineContact> contacts;
    std::vector<double> distances;
    const auto add = [&](const Vector& on_target, const Vector& on_source) {
      const Vector moved = in_radii * on_source;
      contacts.push_back({moved, in_radii * on_target - moved});
      distances.push_back(contacts.back().gap.norm());
    };
    for (std::size_t i = 0; i < kAffineSamples; ++i) {
      const Vector moved = forward * source.samples()[i];
      const Surface::Nearest ours = target.nearest(moved, hints[2 * i]);
      const Surface::Nearest theirs = source.nearest(back * target.samples()[i], hints[2 * i + 1]);
      hints[2 * i] = ours.face;
      hints[2 * i + 1] = theirs.face;
      add(ours.point, moved);
      add(target.samples()[i], forward * theirs.point);
    }
    const double two_thirds = nth_smallest(distances, distances.size() * 2 / 3);
    least = std::min(least, two_thirds);
    if (least == 0) break;

    // A point-to-plane step, with Cauchy's weights.
    using Row = Eigen::Matrix<double, 12, 1>;
    Eigen::Matrix<double, 12, 12> curvature = Eigen::Matrix<double, 12, 12>::Identity() * kDamping;
    Row slope = Row::Zero();
    for (const auto& [point, gap] : contacts) {
      const double weight = 1 / (1 + gap.squaredNorm() / std::pow(two_thirds, 2)) / kAffineSamples;
      const Vector normal = gap.normalized();
      Row row;
      row << normal * point.x(), normal * point.y(), normal * point.z(), normal;
      curvature.noalias() += weight * row * row.transpose();
      slope += weight * gap.norm() * row;
    }
    const Row change = curvature.llt().solve(slope);
    Eigen::Affine3d correction = Eigen::Affine3d::Identity();
    correction.affine() += Eigen::Matrix<double, 3, 4>::Map(change.data());
    forward = in_radii.inverse() * correction * in_radii * forward;
  }
  return least;
}

}  // namespace shapedex::align
