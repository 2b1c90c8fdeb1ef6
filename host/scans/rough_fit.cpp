#include "host/scans/rough_fit.h"

#include <algorithm>
#include <numbers>
#include <queue>

namespace shapedex::scans {
namespace {

// 15 degrees apart, which a descent closes.
constexpr int kSpins = 24;
// A start is judged by this many samples, at this reach.
constexpr std::size_t kStartSamples = 40;
constexpr float kStartReach = 0.1F;
constexpr float kRoughReach = 0.03F;

Matrix3f spin_about(int axis, int spin) {
  return Eigen::AngleAxisf(2 * std::numbers::pi_v<float> * spin / kSpins, Vector3f::Unit(axis))
      .toRotationMatrix();
}

// The 24 rotations of a cube, and each that keeps one axis on its own line.
std::vector<Matrix3f> axis_turns() {
  std::vector<Matrix3f> turns;
  const auto add = [&](const Matrix3f& turn) {
    if (std::ranges::none_of(turns,
                             [&](const Matrix3f& known) { return known.isApprox(turn, 1e-3F); }))
      turns.push_back(turn);
  };
  constexpr int kQuarter = kSpins / 4;
  for (int i = 0; i < 64; ++i) {
    add(spin_about(0, i % 4 * kQuarter) * spin_about(1, i / 4 % 4 * kQuarter) *
        spin_about(2, i / 16 * kQuarter));
  }
  for (int axis = 0; axis < 3; ++axis) {
    for (int spin = 0; spin < 2 * kSpins; ++spin)
      add(spin_about(axis, spin) * spin_about((axis + 1) % 3, spin / kSpins * kSpins / 2));
  }
  return turns;
}

// Keeps the starts that may be among the cheapest few.
class Starts {
 public:
  // `worst` is the greatest misfit to a sample that is worth keeping.
  Starts(const Scan& scan, const SampleGrid& grid, std::size_t most, float worst = HUGE_VALF)
      : scan_(scan), grid_(grid), most_(most), worst_(worst * kStartSamples) {}

  void offer(const Motion& motion) {
    const float limit = costs_.size() < most_ ? worst_ : costs_.top();
    // Most starts are plainly wrong after a few samples.
    const std::span<const Sample> samples = scan_.samples(kStartSamples);
    constexpr std::size_t kFirst = 5;
    const float early = limit * kFirst / kStartSamples + 0.9F;
    float cost = grid_.misfit(samples.first(kFirst), motion, kStartReach, early);
    if (cost > early) return;
    ++judged_;
    cost += grid_.misfit(samples.subspan(kFirst), motion, kStartReach, limit - cost);
    if (!(cost < limit)) return;
    if (costs_.size() == most_) costs_.pop();
    costs_.push(cost);
    const Eigen::Quaterniond turn(motion.turn.cast<double>());
    poses_.push_back(
        {{turn.normalized().toRotationMatrix(), motion.scale, motion.shift.cast<double>()}, cost});
  }

  // How many were not plainly wrong.
  [[nodiscard]] std::size_t judged() const { return judged_; }

  // Descends from three times as many as it returns.
  std::vector<Placed> refined(bool may_rescale, std::size_t kept) && {
    keep_distinct(poses_, 3 * kept + 4, 0.12F);
    const auto contact_of = [&](const Sample& moved, std::size_t) { return grid_.contact(moved); };
    const std::span<const Sample> judges = scan_.samples(256);
    for (auto& [pose, cost] : poses_) {
      pose =
          descend(scan_.samples(96), pose, {may_rescale, kStartReach, kRoughReach, 8}, contact_of);
      cost = grid_.misfit(judges, Motion(pose), kRoughReach) / judges.size();
    }
    keep_distinct(poses_, kept, 0.05F);
    return std::move(poses_);
  }

 private:
  const Scan& scan_;
  const SampleGrid& grid_;
  std::size_t most_;
  float worst_;
  std::size_t judged_ = 0;
  std::priority_queue<float> costs_;
  std::vector<Placed> poses_;
};

// Columns, the last of which is the normal.
Matrix3f frame_about(const Vector3f& normal) {
  const Vector3f z = normal.normalized();
  Matrix3f frame;
  frame << z.unitOrthogonal(), z.cross(z.unitOrthogonal()), z;
  return frame;
}

// Of a few samples, one that lies near the centre, where a wrong turn moves the rest least, and
// on a smooth patch, whose points improve its normal.
Sample anchor_of(const Scan& scan, std::size_t attempt) {
  constexpr std::size_t kChoices = 12;
  constexpr float kPatch = 0.15F;
  const std::span<const Sample> all = scan.samples(4096);
  Sample best = all[0];
  float least = HUGE_VALF;
  for (std::size_t i = 0; i < kChoices; ++i) {
    const Sample& choice = all[(attempt * kChoices + i) % all.size()];
    Vector3f sum = Vector3f::Zero();
    float count = 0;
    for (const Sample& other : all) {
      if ((other.place - choice.place).squaredNorm() > kPatch * kPatch) continue;
      const float agreement = other.normal.dot(choice.normal);
      if (std::abs(agreement) > 0.85F) sum += std::copysign(1.0F, agreement) * other.normal;
      ++count;
    }
    const float cost = 0.3F * choice.place.norm() - sum.norm() / count;
    if (cost < least) best = {choice.place, sum.normalized()};
    least = std::min(least, cost);
  }
  return best;
}

}  // namespace

float distance_to_views(const Scan& scan, const ViewSet& set, double scale) {
  float least = HUGE_VALF;
  for (const View& view : set.views)
    least = std::min(least, view_distance(scan.view(), view, static_cast<float>(scale)));
  return least;
}

std::vector<Placed> poses_by_views(const Scan& scan, const ViewSet& set, const SampleGrid& grid,
                                   double scale, std::size_t views, std::size_t kept) {
  // By how much a turn may add to the mismatch of two spreads, in radii.
  constexpr float kSpreadSlack = 0.17F;
  static const std::vector<Matrix3f> turns = axis_turns();
  const Vector3f own(scan.view().spread.data());
  std::vector<Matrix3f> allowed;
  for (const Matrix3f& turn : turns) {
    const Matrix3f spread = own.asDiagonal();
    if ((turn * spread * turn.transpose() - spread).norm() < std::sqrt(2.0F) * kSpreadSlack)
      allowed.push_back(turn);
  }
  std::vector<std::pair<float, std::uint32_t>> order;
  for (const View& view : set.views)
    order.emplace_back(view_distance(scan.view(), view, static_cast<float>(scale)), order.size());
  std::ranges::sort(order);

  Starts starts(scan, grid, 16 * kept);
  Motion motion(Pose{});
  for (std::size_t i = 0; i < views && order[i].first < HUGE_VALF; ++i) {
    const View& view = set.views[order[i].second];
    const Matrix3f axes = view.rotation();
    motion.shift = Vector3f(view.centre.data());
    motion.scale = scale > 0 ? static_cast<float>(scale) : view.radius();
    for (const Matrix3f& turn : allowed) {
      motion.turn = axes * turn;
      starts.offer(motion);
    }
  }
  return std::move(starts).refined(scale == 0, kept);
}

std::vector<Placed> poses_by_sweep(const Scan& scan, const SampleGrid& grid, double scale,
                                   bool may_rescale, std::size_t attempt, std::size_t kept) {
  // No part of a model, which lies within 1 of its origin along each axis, has a greater radius.
  if (scale > std::numbers::sqrt3) return {};
  const Sample anchor = anchor_of(scan, attempt);
  std::vector<Matrix3f> spins;
  for (int spin = 0; spin < 2 * kSpins; ++spin) {
    spins.emplace_back(spin_about(2, spin) * spin_about(0, spin / kSpins * kSpins / 2) *
                       frame_about(anchor.normal).transpose());
  }
  Starts starts(scan, grid, 32 * kept, 0.45F);
  Motion motion(Pose{.scale = scale});
  // Every other sample will do, unless the scan is small beside the model.
  const std::size_t stride = scale > 0.4 ? 2 : 1;
  // Where nearly every start is as good as the next, more of them would tell nothing.
  constexpr std::size_t kMostJudged = 12'000;
  for (std::size_t i = attempt % stride; i < kSamples && starts.judged() < kMostJudged;
       i += stride) {
    const Sample& target = grid.samples()[i * 1021 % kSamples];
    const Matrix3f frame = frame_about(target.normal);
    for (const Matrix3f& spin : spins) {
      motion.turn = frame * spin;
      motion.shift = target.place - motion.scale * (motion.turn * anchor.place);
      starts.offer(motion);
    }
  }
  return std::move(starts).refined(may_rescale, kept);
}

}  // namespace shapedex::scans
