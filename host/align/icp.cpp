#include "host/align/icp.h"

#include <Eigen/Cholesky>
#include <algorithm>

#include "host/io/sequences.h"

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

// A contact's signed distance, and what a step does to it. Both are in the target's radii.
struct Residual {
  Residual(const Surface& target, const Overlay& overlay, const Probe& probe,
           const Overlay::Contact& contact, bool keep_scale)
      : arm((contact.on_source - target.centre()) / target.rms_radius()) {
    const Vector normal = overlay.normal(probe, contact);
    gap = normal.dot(contact.on_source - contact.on_target) / target.rms_radius();
    row << arm.cross(normal), normal, keep_scale ? 0 : arm.dot(normal);
  }

  void add_to(Linearised& system, double weight, double to_close) const {
    system.curvature.noalias() += weight * row * row.transpose();
    system.slope += weight * to_close * row;
    system.mean_square += weight * to_close * to_close;
  }

  Vector arm;
  double gap;
  Step row;
};

Linearised linearise(const Surface& target, const Surface& source, const Similarity& transform,
                     std::span<Probe> probes, bool keep_scale) {
  const Overlay overlay(target, source, transform);
  Linearised system;
  for (Probe& probe : probes) {
    const Residual residual(target, overlay, probe, overlay.contact(probe), keep_scale);
    residual.add_to(system, 1.0 / probes.size(), residual.gap);
  }
  return system;
}

// Tukey's biweight ends at this many times a contact's allowance and slack.
constexpr double kCutOff = 3;

// Lengths are in the target's radii.
struct WeightedContact {
  Residual residual;
  double distance, allowance;
};

// The slack that each contact gets beyond its allowance. It shrinks until only true differences are
// left outside, but never leaves out most contacts: then the surfaces differ by noise.
double next_slack(std::span<const WeightedContact> contacts, double most) {
  std::vector<double> excesses;
  double largest_inside = 0;
  for (const WeightedContact& contact : contacts) {
    excesses.push_back(std::max(0.0, contact.distance - contact.allowance));
    if (excesses.back() <= 2 * kCutOff * most)
      largest_inside = std::max(largest_inside, excesses.back());
  }
  return std::max(std::min(most, largest_inside), 2 * nth_smallest(excesses, excesses.size() / 4));
}

// Returns the step, and the mean square distance by which it moves the contacts that have weight.
std::pair<Step, double> robust_step(std::span<const WeightedContact> contacts, double slack,
                                    double rounding, bool keep_scale) {
  Linearised system;
  Eigen::Matrix4d moments = Eigen::Matrix4d::Zero();
  double trusted = 0;
  for (const auto& [residual, distance, allowance] : contacts) {
    const double spread = allowance + slack;
    const double share = 1 - std::pow(distance / (kCutOff * spread), 2);
    if (share <= 0) continue;
    // Facets leave gaps that all lie to one side, so a gap within their height hardly pulls.
    constexpr double kWeakPull = 0.03;
    const double expected = std::max(0.0, allowance - rounding) * 0.7;
    const double weight = std::pow(share / spread, 2);
    if (expected > rounding && distance <= expected) {
      residual.add_to(system, kWeakPull * weight, residual.gap);
    } else {
      const double kept = expected > rounding ? (1 - kWeakPull) * expected : 0;
      residual.add_to(system, weight, residual.gap - std::copysign(kept, residual.gap));
    }
    const Eigen::Vector4d arm = residual.arm.homogeneous();
    moments.noalias() += arm * arm.transpose();
    trusted = std::max(trusted, std::max(distance, slack));
  }
  if (trusted == 0) return {Step::Zero(), 0};
  moments /= moments(3, 3);
  const Matrix second = moments.topLeftCorner<3, 3>();
  const Vector mean = moments.topRightCorner<3, 1>();
  Eigen::Matrix<double, 7, 7> motion = Eigen::Matrix<double, 7, 7>::Zero();
  motion.topLeftCorner<3, 3>() = second.trace() * Matrix::Identity() - second;
  motion.block<3, 3>(3, 0) = Matrix::Identity().colwise().cross(mean);
  motion.block<3, 3>(3, 3).setIdentity();
  if (!keep_scale) motion.block<1, 3>(6, 3) = mean;
  motion(6, 6) = second.trace();
  motion = motion.selfadjointView<Eigen::Lower>();
  // A motion that nothing resists would follow the noise in the normals, so none may go much
  // farther than the contacts are apart.
  system.curvature += motion / std::pow(4 * trusted, 2);
  const Step step = -system.curvature.ldlt().solve(system.slope);
  if (!step.allFinite()) return {Step::Zero(), 0};
  return {step, step.dot(motion * step)};
}

Similarity stepped(const Surface& target, const Similarity& transform, const Step& step) {
  const Vector half_turn = step.head<3>() / 2;
  const Eigen::Quaterniond turn(1, half_turn.x(), half_turn.y(), half_turn.z());
  return Similarity::taking(transform.inverse()(target.centre()),
                            target.centre() + target.rms_radius() * step.segment<3>(3),
                            turn.normalized() * transform.rotation,
                            transform.scale * std::exp(step[6]));
}

constexpr int kAffineSteps = 14;
constexpr std::size_t kAffineSamples = 128;
constexpr double kAffineDamping = 1e-3;

// Points are in the target's radii about its centre.
struct AffineContact {
  Vector on_source, gap;
};

}  // namespace

std::vector<Probe> probes_of(const Surface& target, const Surface& source, std::size_t by_area,
                             std::size_t details) {
  std::vector<Probe> probes;
  const auto add = [&](auto list, std::size_t count) {
    const std::array both{(target.*list)(), (source.*list)()};
    for (std::size_t i = 0; i < count; ++i) {
      for (const int side : {0, 1}) {
        if (i < both[side].size())
          probes.push_back({both[side][i].point, side == 1, 0, both[side][i].allowance});
      }
    }
  };
  add(&Surface::area_samples, by_area);
  add(&Surface::detail_samples, details);
  return probes;
}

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

double Overlay::allowance(const Probe& probe, const Contact& contact) const {
  if (probe.on_source) {
    const double own = own_allowance(probe);
    return own + target_.allowance_for(contact.on_source, own,
                                       {contact.on_target, contact.distance, probe.hint});
  }
  const Surface::Nearest nearest{back_(contact.on_source), back_.scale * contact.distance,
                                 probe.hint};
  return probe.allowance + forward_.scale * source_.allowance_for(back_(probe.point),
                                                                  back_.scale * probe.allowance,
                                                                  nearest);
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

Similarity refine_robustly(const Surface& target, const Surface& source, const Similarity& start,
                           std::span<Probe> probes, bool keep_scale, double reach) {
  constexpr double kShrinking = 0.3;
  constexpr int kMostSteps = 24;
  constexpr int kMostLastSteps = 3;
  const double radius = target.rms_radius();
  const double rounding = rounding_between(target, source, start) / radius;
  Similarity transform = start;
  double most = reach / radius;
  std::vector<WeightedContact> contacts;
  for (int i = 0, last_steps = 0; i < kMostSteps && last_steps < kMostLastSteps; ++i) {
    const Overlay overlay(target, source, transform);
    contacts.clear();
    for (Probe& probe : probes) {
      const Overlay::Contact contact = overlay.contact(probe, overlay.own_allowance(probe) / 3);
      contacts.push_back({Residual(target, overlay, probe, contact, keep_scale),
                          contact.distance / radius, overlay.allowance(probe, contact) / radius});
    }
    const double slack = next_slack(contacts, most);
    const auto [step, squared_motion] = robust_step(contacts, slack, rounding, keep_scale);
    transform = stepped(target, transform, step);
    const double motion = std::sqrt(squared_motion);
    if (slack < rounding || slack > most) {
      if (motion < (rounding + slack) / 6) break;
      ++last_steps;
    }
    most = std::max(kShrinking * slack, std::min(slack, motion));
  }
  return transform;
}

double affine_misfit(const Surface& target, const Surface& source, const Similarity& start) {
  const Eigen::Affine3d in_radii(Similarity::taking(target.centre(), Vector::Zero(),
                                                    Matrix::Identity(), 1 / target.rms_radius())
                                     .matrix());
  Eigen::Affine3d forward(start.matrix());
  std::vector<std::uint32_t> hints(2 * kAffineSamples);
  double least = kAnyReach;
  for (int step = 0; step < kAffineSteps; ++step) {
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
    Eigen::Matrix<double, 12, 12> curvature =
        Eigen::Matrix<double, 12, 12>::Identity() * kAffineDamping;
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
