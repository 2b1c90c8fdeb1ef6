#include "host/align/common_fit.h"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "host/align/starts.h"

namespace shapedex::align {
namespace {

// As shares of the root of the area: how far off a start may be if it is near, or only rough; and
// beyond what distance a point is just as misplaced as any other.
constexpr double kNear = 0.004;
constexpr double kRough = 0.06;
constexpr double kMisplaced = 0.02;
// In shares of the area: what the details count for, what each witness does, and by how much a
// later fit or a mirror has to win.
constexpr double kDetailsShare = 0.25;
constexpr double kWitnessShare = 0.05;
constexpr double kLeastScoreGain = 0.002;
constexpr double kMirrorPenalty = 0.04;

struct Coverage {
  double explained = 0;
  double nearness = 0;  // Of the rest. It decides where nothing coincides, as between noisy copies.

  [[nodiscard]] double score() const { return explained + nearness / 2; }
};

// In shares of the probes, with those of the source counting `weight` times.
Coverage coverage_of(const Overlay& overlay, std::span<Probe> probes, double reach,
                     double weight = 1) {
  Coverage sum;
  double total = 0;
  for (Probe& probe : probes) {
    const double own = probe.on_source ? weight : 1;
    const Overlay::Contact contact = overlay.contact(probe, overlay.own_allowance(probe), reach);
    total += own;
    if (contact.distance >= 0.999 * reach) continue;
    if (contact.distance <= overlay.allowance(probe, contact)) {
      sum.explained += own;
    } else {
      sum.nearness += own * (1 - std::sqrt(contact.distance / reach));
    }
  }
  return total > 0 ? Coverage{sum.explained / total, sum.nearness / total} : Coverage{1, 0};
}

Coverage coverage_by_area(const Surface& target, const Surface& source, const Similarity& transform,
                          std::span<Probe> probes) {
  return coverage_of(Overlay(target, source, transform), probes, kRough * std::sqrt(target.area()),
                     transform.scale * transform.scale * source.area() / target.area());
}

// A speck that no sample meets does not move it.
Frame frame_of_samples(const Surface& surface) {
  const Eigen::Map<const Eigen::Matrix3Xd> points(surface.samples()[0].data(), 3,
                                                  Surface::kSamples);
  const Vector centre = points.rowwise().mean();
  Eigen::SelfAdjointEigenSolver<Matrix> spread;
  const Eigen::Matrix3Xd arms = points.colwise() - centre;
  spread.computeDirect(arms.lazyProduct(arms.transpose()) / Surface::kSamples);
  return {centre, spread.eigenvectors().rowwise().reverse().transpose(),
          spread.eigenvalues().reverse().cwiseMax(0)};
}

class CommonSearch {
 public:
  CommonSearch(const Surface& target, const Surface& source, const CommonFitRequest& request)
      : target_(target),
        source_(source),
        request_(request),
        root_area_(std::sqrt(target.area())),
        witnesses_(request.witnesses.begin(), request.witnesses.end()),
        screening_(with_witnesses(
            probes_of(target, source, 16 * request.effort, 24 + 8 * request.effort))),
        refining_(with_witnesses(
            probes_of(target, source, 32 * request.effort, 32 + 8 * request.effort))),
        by_area_(probes_of(target, source, 128 * request.effort, 0)),
        details_(probes_of(target, source, 0, 64 * request.effort)) {}

  CommonFit run() {
    for (const Similarity& start : request_.starts) try_start(start, kNear * root_area_);
    for (const bool mirror : {false, true}) {
      if (is_perfect() || (mirror && !request_.may_mirror)) break;
      std::vector<Similarity> exact;
      if (!mirror) exact.push_back({.scale = request_.scale});
      add_ridge_matches(target_, source_, request_.scale, mirror, request_.effort, best_.transform,
                        exact);
      try_likeliest(exact, true);
      if (!is_perfect() && !lacks_common_ridge()) try_likeliest(rough_starts(mirror), false);
    }
    if (lacks_common_ridge()) return {};
    for (int round = 0; round < 3 && !is_perfect() && try_likeliest(shifted_starts(), true);)
      ++round;
    best_.shared = shared_area(target_, source_, best_.transform);
    return best_;
  }

 private:
  struct Scored : CommonFit {
    double score = -1;
    double loss = kAnyReach;
  };

  [[nodiscard]] std::vector<Probe> with_witnesses(std::vector<Probe> probes) const {
    probes.insert(probes.begin(), witnesses_.begin(), witnesses_.end());
    return probes;
  }

  [[nodiscard]] bool is_perfect() const { return best_.fits_all_details && best_.shared > 0.98; }

  [[nodiscard]] bool lacks_common_ridge() const {
    return request_.needs_a_common_ridge && best_.shared < 0.4;
  }

  void add_principal_starts(const Frame& to, const Frame& from, bool mirror,
                            std::vector<Similarity>& starts) const {
    for (const Matrix& rotation : principal_rotations(to, from, mirror)) {
      // An axis is not laid on one that is far longer.
      const Vector laid = (to.axes * rotation * from.axes.transpose()).cwiseAbs2() * from.variances;
      const Vector misfit = request_.scale * laid.cwiseSqrt() - to.variances.cwiseSqrt();
      const Vector least = request_.scale * from.variances.cwiseSqrt() - to.variances.cwiseSqrt();
      if (misfit.norm() <= least.norm() + 0.1 * request_.effort * to.radius())
        starts.push_back(Similarity::taking(from.centre, to.centre, rotation, request_.scale));
    }
  }

  [[nodiscard]] std::vector<Similarity> rough_starts(bool mirror) const {
    const std::array sampled{frame_of_samples(target_), frame_of_samples(source_)};
    const bool has_speck = sampled[0].radius() < 0.95 * target_.rms_radius() ||
                           sampled[1].radius() < 0.95 * source_.rms_radius();
    std::vector<Similarity> starts;
    // What is nearly all in place is not improved by a rough start.
    constexpr double kNearlyAll = 0.9;
    if (has_speck || request_.effort > 1 || best_.shared < kNearlyAll)
      add_principal_starts(target_.frame(), source_.frame(), mirror, starts);
    if (has_speck) add_principal_starts(sampled[0], sampled[1], mirror, starts);
    return starts;
  }

  // A part that has grown at one end is first laid midway, where neither end fits.
  std::vector<Similarity> shifted_starts() {
    const Overlay overlay(target_, source_, best_.transform);
    std::vector<Similarity> starts;
    for (Probe& probe : refining_) {
      if (std::ssize(starts) == 8 * request_.effort) break;
      const Overlay::Contact contact = overlay.contact(probe);
      if (contact.distance <= overlay.allowance(probe, contact)) continue;
      starts.push_back(best_.transform);
      starts.back().translation += contact.on_target - contact.on_source;
    }
    return starts;
  }

  // Concave in each distance, so that a fit that is exact on half of the probes beats one that is
  // slightly off on all. It stops early, with some number above `most`.
  double loss_of(const Similarity& transform, double reach, double most) {
    const Overlay overlay(target_, source_, transform);
    double sum = 0;
    for (std::size_t i = 0; i < screening_.size() && sum < most; ++i) {
      Probe& probe = screening_[i];
      const double own = overlay.own_allowance(probe);
      const double distance = overlay.contact(probe, own, own + reach).distance;
      sum += (i < witnesses_.size() ? 4 : 1) * std::sqrt(std::max(0.0, distance - own) / reach);
    }
    return sum;
  }

  [[nodiscard]] bool are_alike(const Similarity& a, const Similarity& b, double gap) const {
    return std::ranges::all_of(source_.extremes(), [&](const Vector& point) {
      return (a(point) - b(point)).squaredNorm() < gap * gap;
    });
  }

  // Returns whether one of them has led to a better fit.
  bool try_likeliest(std::span<const Similarity> starts, bool are_exact) {
    if (starts.empty()) return false;
    const double reach = (are_exact ? kMisplaced : kRough) * root_area_;
    const double same = 4 * rounding_between(target_, source_, {.scale = request_.scale});
    // An exact start that does not already look better than a good fit will not become so. A rough
    // one has its own error on top.
    const double slack = request_.effort > 1 || (are_exact && best_.shared < 0.25) ? 1.25 : 0.95;
    const double first_threshold =
        request_.needs_a_common_ridge ? 0.5 * screening_.size() : kAnyReach;
    const double threshold = best_.score < 0 ? first_threshold
                             : are_exact     ? slack * best_.loss
                                             : slack * loss_of(best_.transform, reach, kAnyReach) +
                                               0.1 * request_.effort * screening_.size();
    std::vector<std::pair<double, const Similarity*>> likeliest;
    for (const Similarity& start : starts) {
      const auto is_same = [&](const Similarity& other) { return are_alike(start, other, same); };
      if (std::ranges::any_of(screened_, is_same)) continue;
      if (!are_exact && request_.effort == 1 && best_.score >= 0 &&
          are_alike(start, best_.transform, reach / 2)) {
        continue;
      }
      screened_.push_back(start);
      const double most =
          std::ssize(likeliest) < request_.effort ? threshold : likeliest.back().first;
      const double loss = loss_of(start, reach, most);
      if (!(loss < most)) continue;
      likeliest.emplace_back(loss, &start);
      std::ranges::sort(likeliest);
      likeliest.resize(std::min<std::size_t>(likeliest.size(), request_.effort));
    }
    const double before = best_.score;
    for (const auto& [loss, start] : likeliest) {
      if (!is_perfect()) try_start(*start, are_exact ? same : reach);
    }
    return best_.score > before;
  }

  void try_start(const Similarity& start, double reach) {
    Scored fit;
    fit.transform =
        refine_robustly(target_, source_, start, refining_, !request_.may_rescale, reach);
    screened_.push_back(fit.transform);
    const Overlay overlay(target_, source_, fit.transform);
    const Coverage area = coverage_by_area(target_, source_, fit.transform, by_area_);
    const Coverage details = coverage_of(overlay, details_, kRough * root_area_);
    const Coverage witnesses = coverage_of(overlay, witnesses_, kRough * root_area_);
    fit.shared = area.explained;
    fit.shared_details = details.explained;
    fit.fits_all_details = details.explained == 1 && witnesses.explained == 1;
    fit.score = area.score() + kDetailsShare * details.score() +
                kWitnessShare * witnesses_.size() * witnesses.score();
    if (fit.transform.mirrors() && !fit.fits_all_details) fit.score -= kMirrorPenalty;
    if (!(fit.score > best_.score + kLeastScoreGain)) return;
    fit.loss = loss_of(fit.transform, kMisplaced * root_area_, kAnyReach);
    best_ = fit;
  }

  const Surface& target_;
  const Surface& source_;
  const CommonFitRequest& request_;
  double root_area_;
  std::vector<Probe> witnesses_, screening_, refining_, by_area_, details_;
  std::vector<Similarity> screened_;
  Scored best_;
};

}  // namespace

CommonFit fit_common(const Surface& target, const Surface& source,
                     const CommonFitRequest& request) {
  return CommonSearch(target, source, request).run();
}

double explained_share(const Overlay& overlay, std::span<Probe> probes) {
  return coverage_of(overlay, probes, kAnyReach).explained;
}

double shared_area(const Surface& target, const Surface& source, const Similarity& transform) {
  std::vector<Probe> probes = probes_of(target, source, Surface::kSamples, 0);
  return coverage_by_area(target, source, transform, probes).explained;
}

}  // namespace shapedex::align
