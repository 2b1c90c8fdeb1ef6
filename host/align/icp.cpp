#include "host/align/icp.h"

#include <Eigen/Cholesky>

namespace shapedex::align {
namespace {

/// A rotation vector, a translation in the target's radii, and the logarithm of a scale.
using Step = Eigen::Matrix<double, 7, 1>;

constexpr int kMaxSteps = 40;
// Meshes are kept as float32, so a distance below this many radii has no direction.
constexpr double kRounding = 2e-7;
constexpr double kLeastGain = 2e-3;
// A descent is given up if this many steps like the next would not reach what is wanted.
constexpr double kStepsForeseen = 8;
constexpr double kLeastDamping = 1e-7;

// The Gauss-Newton system for a step about the target's centre.
struct Linearised {
  Eigen::Matrix<double, 7, 7> curvature = Eigen::Matrix<double, 7, 7>::Zero();
  Step slope = Step::Zero();
  double mean_square = 0;  ///< In squared radii.
};

Linearised linearise(const Surface& target, const Surface& source, const Similarity& transform,
                     std::span<Probe> probes, bool keep_scale) {
  const Overlay overlay(target, source, transform);
  const double radius = target.rms_radius();
  const double share = 1.0 / probes.size();
  Linearised system;
  for (Probe& probe : probes) {
    const Overlay::Contact contact = overlay.contact(probe);
    const Vector normal = overlay.normal(probe, contact);
    const Vector arm = (contact.on_source - target.centre()) / radius;
    const double gap = normal.dot(contact.on_source - contact.on_target) / radius;
    Step row;
    row << arm.cross(normal), normal, keep_scale ? 0 : arm.dot(normal);
    system.curvature.noalias() += share * row * row.transpose();
    system.slope += share * gap * row;
    system.mean_square += share * gap * gap;
  }
  return system;
}

Similarity stepped(const Surface& target, const Similarity& transform, const Step& step) {
  const Vector half_turn = step.head<3>() / 2;
  const Eigen::Quaterniond turn(1, half_turn.x(), half_turn.y(), half_turn.z());
  return Similarity::taking(transform.inverse()(target.centre()),
                            target.centre() + target.rms_radius() * step.segment<3>(3),
                            turn.normalized() * transform.rotation,
                            transform.scale * std::exp(step[6]));
}

}  // namespace

Overlay::Contact Overlay::contact(Probe& probe, double enough, double reach) const {
  if (probe.on_source) {
    const Vector moved = forward_(probe.point);
    const Surface::Nearest found = target_.nearest(moved, probe.hint, enough, reach);
    probe.hint = found.face;
    return {found.point, moved, found.distance};
  }
  const Surface::Nearest found =
      source_.nearest(back_(probe.point), probe.hint, enough * back_.scale, reach * back_.scale);
  probe.hint = found.face;
  return {probe.point, forward_(found.point), found.distance * forward_.scale};
}

Vector Overlay::normal(const Probe& probe, const Contact& contact) const {
  if (contact.distance > kRounding * target_.rms_radius()) {
    return (contact.on_source - contact.on_target).normalized();
  }
  const auto [a, b, c] = (probe.on_source ? target_ : source_).corners(probe.hint);
  const Vector of_face = (b - a).cross(c - a).normalized();
  return probe.on_source ? of_face : Vector(forward_.rotation * of_face);
}

Refined refine(const Surface& target, const Surface& source, const Similarity& start,
               std::span<Probe> probes, bool keep_scale, double wanted) {
  const double goal = std::pow(wanted / target.rms_radius(), 2);
  Similarity transform = start;
  Linearised system = linearise(target, source, transform, probes, keep_scale);
  // Levenberg's damping: it grows after a step that overshoots, and shrinks after a good one.
  double damping = std::max(kLeastDamping, system.mean_square);
  for (int i = 0; i < kMaxSteps && system.mean_square > kRounding * kRounding; ++i) {
    auto damped = system.curvature;
    damped.diagonal().array() += damping;
    const Step step = -damped.llt().solve(system.slope);
    const double gain = -step.dot(system.slope);
    if (gain < kLeastGain * system.mean_square) break;
    if (system.mean_square - kStepsForeseen * gain > goal) break;

    const Similarity next = stepped(target, transform, step);
    const Linearised there = linearise(target, source, next, probes, keep_scale);
    if (there.mean_square < system.mean_square) {
      transform = next;
      system = there;
      damping = std::max(kLeastDamping, damping / 4);
    } else {
      damping = std::max(damping * 16, 1e-3);
    }
  }
  return {transform, std::sqrt(system.mean_square) * target.rms_radius()};
}

}  // namespace shapedex::align
