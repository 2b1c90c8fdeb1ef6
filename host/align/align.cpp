#include "host/align/align.h"

#include <algorithm>

#include "host/align/starts.h"

namespace shapedex::align {
namespace {

// Samples on each surface for choosing among starts, and for the first descent from one.
constexpr std::size_t kScreenSamples = 16;
constexpr std::size_t kCoarseSamples = 64;
constexpr int kTriesInRound = 4;
// In radii. A few times what writing a mesh with six digits does to it.
constexpr double kRoundingInRadii = 2e-5;
// A fit whose largest distance is this many times its rms is close nearly everywhere.
constexpr double kLocalMisfit = 4;
constexpr double kProgress = 0.3;
// Only the latest count, since each costs time at every start.
constexpr std::size_t kMaxWitnesses = 8;
constexpr double kWitnessWeight = 4;
// Sampling alone makes the two hands of a symmetric part differ by a few percent.
constexpr double kMirrorCostFactor = 1.1;

// The rms alone would overlook a small feature, and the largest distance alone all the rest.
double cost_of(const Alignment& fit) {
  return (fit.rms + fit.largest / 10) * (fit.transform.mirrors() ? kMirrorCostFactor : 1);
}

// The search among transforms of one hand.
class Search {
 public:
  Search(const Surface& target, const Surface& source, const Request& request, bool mirror,
         std::optional<Alignment>& best)
      : target_(target), source_(source), request_(request), mirror_(mirror), best_(best) {}

  /// These two return true once a fit is good enough. This one tries the caller's starts and the
  /// likeliest of the principal axes.
  bool try_likely_starts() {
    for (Similarity start : request_.starts) {
      if (start.mirrors() != mirror_) continue;
      if (request_.scale) start = about_centre(start.rotation, start(from_.frame.centre));
      if (likeliest({&start, 1}) && try_start(start)) return true;
    }
    return try_round(principal_rotations(to_.frame, from_.frame, mirror_), 1);
  }

  bool try_remaining_starts() {
    if (try_round(principal_rotations(to_.frame, from_.frame, mirror_), kTriesInRound - 1))
      return true;
    const std::vector<AxisPair> all_axes = sweep_axes(to_, from_);
    const auto sweep = [&](const AxisPair& axes) {
      return try_round(rotations_about(axes, to_, from_, mirror_), kTriesInRound);
    };
    if (std::any_of(all_axes.begin(), all_axes.end(), sweep)) return true;
    // A ball with a dent has no axis but the one through the dent, which only a misfit shows.
    return all_axes.size() > 2 && misfit_axes_ && sweep(AxisPair(*misfit_axes_));
  }

 private:
  struct Worst {
    Probe probe{Vector::Zero(), false};
    double distance = 0;
  };

  struct Descent {
    Similarity start, end;
  };

  [[nodiscard]] bool is_strict() const { return static_cast<bool>(request_.counterexample); }
  [[nodiscard]] double good_enough() const {
    return std::max(request_.good_enough, kRoundingInRadii * target_.rms_radius());
  }

  [[nodiscard]] Similarity about_centre(const Matrix& rotation, const Vector& place) const {
    return Similarity::taking(from_.frame.centre, place, rotation,
                              request_.scale.value_or(to_.frame.radius() / from_.frame.radius()));
  }

  // Witnesses first, then samples, alternating between the surfaces.
  [[nodiscard]] std::vector<Probe> probes(std::size_t samples) const {
    std::vector<Probe> result = witnesses_;
    for (std::size_t i = 0; i < samples; ++i) {
      result.push_back({source_.samples()[i], true});
      result.push_back({target_.samples()[i], false});
    }
    return result;
  }

  // Samples alone would let a sheet slide, since few of them lie near its edge.
  [[nodiscard]] std::vector<Probe> with_extremes(std::vector<Probe> points) const {
    for (const Vector& point : source_.extremes()) points.push_back({point, true});
    for (const Vector& point : target_.extremes()) points.push_back({point, false});
    return points;
  }

  [[nodiscard]] Refined descend(const Similarity& start, std::size_t samples) const {
    std::vector<Probe> points = with_extremes(probes(samples));
    return refine(target_, source_, start, points, request_.scale.has_value(),
                  is_strict() ? good_enough() * 0.75 : kAnyReach);
  }

  [[nodiscard]] bool was_tried(const Matrix& rotation) const {
    // Two rotations that are 2.5 degrees apart differ by this much in squared norm.
    constexpr double kSame = 0.004;
    return std::any_of(tried_.begin(), tried_.end(), [&](const Matrix& other) {
      return (rotation - other).squaredNorm() < kSame;
    });
  }

  // The weighted sum of the probes' squared distances, or some number above `most`.
  [[nodiscard]] double misfit_of(const Similarity& transform, std::span<Probe> points,
                                 double most = kAnyReach) const {
    const Overlay overlay(target_, source_, transform);
    double sum = 0;
    for (std::size_t i = 0; i < points.size() && sum < most; ++i) {
      const double weight = i < witnesses_.size() ? kWitnessWeight : 1;
      const double reach = 1.01 * std::sqrt((most - sum) / weight);
      sum += weight * std::pow(overlay.contact(points[i], 0, reach).distance, 2);
    }
    return sum;
  }

  // The point that rules out one start moves to the front, since it usually rules out the next too.
  [[nodiscard]] bool is_too_far(const Similarity& start, std::span<Probe> points) const {
    if (request_.max_start_distance == kAnyReach) return false;
    const Overlay overlay(target_, source_, start);
    const double most = request_.max_start_distance;
    for (Probe& point : points) {
      if (overlay.contact(point, most, 1.01 * most).distance <= most) continue;
      std::rotate(points.data(), &point, &point + 1);
      return true;
    }
    return false;
  }

  // A symmetric part has many starts that would all fail as the last one did. So the next one's
  // misfit must be below that start's, by a share of the misfit that its descent ended with.
  [[nodiscard]] double threshold_for(std::span<Probe> points) const {
    if (!failure_ || points.empty()) return kAnyReach;
    const double left = misfit_of(failure_->end, points);
    return std::max(misfit_of(failure_->start, points) - kProgress * left, (1 - kProgress) * left);
  }

  [[nodiscard]] std::optional<Similarity> likeliest(std::span<const Similarity> starts) {
    std::vector<Probe> points = probes(kScreenSamples);
    const double weights = points.size() + (kWitnessWeight - 1) * witnesses_.size();
    // In a strict search, the first start that is well within the limit will do.
    const double close =
        is_strict() ? std::min(good_enough() / 8, 1e-3 * std::sqrt(target_.area())) : 0;
    const double enough =
        weights * std::pow(std::max(close, kRoundingInRadii * target_.rms_radius()), 2);
    const double worst_useful = best_ ? 2 * cost_of(*best_) + target_.rms_radius() / 20 : kAnyReach;
    double least = weights * worst_useful * worst_useful;
    const auto witnesses = std::span(points).first(std::min<std::size_t>(witnesses_.size(), 2));
    const double witness_threshold = threshold_for(witnesses);
    least = std::min(least, threshold_for(points));
    std::optional<Similarity> choice;
    for (const Similarity& start : starts) {
      if (was_tried(start.rotation) || is_too_far(start, std::span(rejection_probes_).first(1)) ||
          !(misfit_of(start, witnesses, witness_threshold) < witness_threshold) ||
          is_too_far(start, rejection_probes_)) {
        continue;
      }
      const double sum = misfit_of(start, points, least);
      if (!(sum < least)) continue;
      least = sum;
      choice = start;
      if (least < enough) break;
    }
    return choice;
  }

  bool try_round(std::span<const Matrix> rotations, int tries) {
    std::vector<Similarity> starts;
    for (const Matrix& rotation : rotations)
      starts.push_back(about_centre(rotation, to_.frame.centre));
    for (int i = 0; i < tries; ++i) {
      const std::optional<Similarity> start = likeliest(starts);
      if (!start) break;
      if (try_start(*start)) return true;
    }
    return false;
  }

  bool try_start(const Similarity& start) {
    const Refined coarse = descend(start, kCoarseSamples);
    tried_.push_back(start.rotation);
    const auto cannot_win = [&](double rms) {
      if (is_strict()) return rms > good_enough() / 2;
      return best_ && rms > std::max(cost_of(*best_), good_enough());
    };
    if (is_strict()) failure_ = {start, coarse.transform};
    if (cannot_win(coarse.rms / 1.5)) {
      if (is_strict()) remember(measure(coarse.transform, kScreenSamples, kScreenSamples).second);
      return false;
    }

    Similarity transform = coarse.transform;
    // A second descent has the first one's worst points to pull on: a small hole in a disc may be
    // all that says how far to rotate it.
    for (int pass = 0; pass < 2; ++pass) {
      transform = descend(transform, request_.samples).transform;
      auto [fit, worst] = measure(transform, request_.samples, request_.checked);
      const bool good = fit.largest <= good_enough() && (!is_strict() || is_accepted(fit, worst));
      const bool wins =
          !best_ || (best_->largest > good_enough() && cost_of(fit) < cost_of(*best_));
      if (good || (wins && !is_strict())) best_ = fit;
      if (good) return true;
      const bool is_local = fit.largest >= kLocalMisfit * fit.rms;
      if (is_local || is_strict()) remember(worst);
      if (!is_local) break;
    }
    return false;
  }

  bool is_accepted(const Alignment& fit, std::array<Worst, 2>& worst) const {
    const std::optional<Probe> point = request_.counterexample(fit);
    if (point) worst[point->on_source ? 1 : 0].probe = *point;
    return !point;
  }

  // With the worst point of the target, and of the source.
  [[nodiscard]] std::pair<Alignment, std::array<Worst, 2>> measure(const Similarity& transform,
                                                                   std::size_t samples,
                                                                   std::size_t checked) const {
    const Overlay overlay(target_, source_, transform);
    std::array<Worst, 2> worst;
    double squares = 0;
    for (const bool on_source : {false, true}) {
      const Surface& surface = on_source ? source_ : target_;
      Worst& own = worst[on_source ? 1 : 0];
      own.probe = {surface.samples()[0], on_source};
      Probe probe = own.probe;
      const auto check = [&](const Vector& point, double enough) {
        probe.point = point;
        const double distance = overlay.contact(probe, enough).distance;
        if (distance > own.distance) own = {probe, distance};
        return distance;
      };
      const auto stride = [&](std::size_t count) { return (count - 1) / checked + 1; };
      for (const Vector& point : surface.samples().first(samples))
        squares += std::pow(check(point, 0), 2);
      for (const Vector& point : surface.extremes()) check(point, own.distance);
      for (std::size_t i = 0; i < surface.face_count(); i += stride(surface.face_count())) {
        const auto [a, b, c] = surface.corners(i);
        check((a + b + c) / 3, own.distance);
      }
      for (std::size_t i = 0; i < surface.vertex_count(); i += stride(surface.vertex_count())) {
        check(surface.vertex(i), own.distance);
      }
    }
    const double rms = std::sqrt(squares / (2 * samples));
    return {{transform, rms, std::max(worst[0].distance, worst[1].distance)}, worst};
  }

  void remember(const std::array<Worst, 2>& worst) {
    witnesses_.insert(witnesses_.begin(), {worst[0].probe, worst[1].probe});
    rejection_probes_.insert(rejection_probes_.begin(), {worst[0].probe, worst[1].probe});
    if (witnesses_.size() > kMaxWitnesses) witnesses_.resize(kMaxWitnesses, witnesses_[0]);
    const AxisPair axes{(worst[1].probe.point - from_.frame.centre).normalized(),
                        (worst[0].probe.point - to_.frame.centre).normalized()};
    if (!axes.source_direction.isZero() && !axes.target_direction.isZero()) misfit_axes_ = axes;
  }

  const Surface& target_;
  const Surface& source_;
  const Request& request_;
  FramedSurface to_{target_, request_.frames ? request_.frames->front() : target_.frame()};
  FramedSurface from_{source_, request_.frames ? request_.frames->back() : source_.frame()};
  bool mirror_;
  std::optional<Alignment>& best_;
  std::vector<Probe> witnesses_;
  std::vector<Probe> rejection_probes_ = with_extremes(probes(kScreenSamples));
  std::optional<Descent> failure_;  // The latest, in a strict search.
  std::optional<AxisPair> misfit_axes_;
  std::vector<Matrix> tried_;
};

}  // namespace

std::optional<Alignment> align(const Surface& target, const Surface& source,
                               const Request& request) {
  std::optional<Alignment> best;
  Search same(target, source, request, false, best);
  Search mirrored(target, source, request, true, best);
  if (same.try_likely_starts()) return best;
  // A good mirror image does not end the search, but it rules out most other starts quickly.
  const bool mirror_is_good = request.may_mirror && mirrored.try_likely_starts();
  if (same.try_remaining_starts()) return best;
  if (request.may_mirror && !mirror_is_good) mirrored.try_remaining_starts();
  return best;
}

}  // namespace shapedex::align
