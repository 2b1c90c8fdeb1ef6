#include "host/duplicates/pair_check.h"

#include "host/align/common_fit.h"
#include "host/align/copy_fit.h"
#include "host/duplicates/judge.h"

namespace shapedex::duplicates {
namespace {

using align::Probe;
using align::ProvedFit;
using align::Similarity;

// How far the frames of two copies may lay them apart, as a share of the diameter.
constexpr double kFrameError = 0.0075;
// With fewer corners in common, as between noisy copies, least squares gives the better fit.
constexpr double kLeastToFitOn = 0.3;

align::Frame hull_frame(const Gauge& gauge) {
  return {align::Vector(gauge.hull_centre.data()),
          Eigen::Matrix3f(gauge.hull_axes.data()).cast<double>(),
          Eigen::Vector3f(gauge.hull_widths.data()).cast<double>().cwiseAbs2() / 4};
}

align::Vector sides_of(const align::Surface& surface, const align::Matrix& axes) {
  Eigen::AlignedBox3d box;
  for (std::size_t i = 0; i < surface.vertex_count(); ++i) box.extend(axes * surface.vertex(i));
  return box.sizes();
}

// Scaling a slender bolt by 5% lays it within the tolerance of a longer one. But their heads were
// as wide as each other to begin with, and no side of a scaled copy stays as it was.
bool keeps_a_side(const align::Surface& a, const align::Surface& b, const align::Similarity& fit,
                  double scale) {
  if (scale == 1) return false;
  const align::Vector own = sides_of(a, a.axes());
  const align::Vector unscaled = sides_of(b, a.axes() * fit.rotation) * (fit.scale / scale);
  const double slack = std::min(std::abs(std::log(scale)) / 4, 0.005);
  // The thickness of a sheet is only rounding.
  const double least = 10 * kRoundingDeviation * own.maxCoeff();
  return (own.array() > least && (unscaled - own).array().abs() < slack * own.array()).any();
}

class PairCheck {
 public:
  PairCheck(const CheckedMesh& a, const CheckedMesh& b, const DuplicateRequest& request)
      : a_(a),
        b_(b),
        target_(a.surface),
        source_(b.surface),
        request_(request),
        limits_(a.gauge, b.gauge, request),
        units_(unit_ratio(a.gauge, b.gauge, request)),
        may_be_same_size_(may_be_same_size(a.gauge, b.gauge, request)),
        copies_(target_, source_, {units_, true, limits_.of_copy * a.gauge.diameter, slack()}) {}

  std::optional<DuplicatePair> run(bool wants_changes) {
    if (may_be_copies(a_.gauge, b_.gauge, request_)) search();
    if (copy_ && !(copy_->transform.mirrors() && close_)) return copy_pair();
    const bool seem_related = common_ridges(a_.gauge, b_.gauge, request_) > 0 ||
                              (may_be_same_size_ && have_one_outline(a_.gauge, b_.gauge));
    if (!close_ && !(wants_changes && seem_related)) return std::nullopt;

    const bool is_scaled = close_ && close_->transform.scale != units_;
    std::optional<align::CommonFit> common;
    if (!copy_ && (!is_scaled || may_be_same_size_ || seem_related)) common = fit_common(units_);
    if (!copy_ && is_scaled && !(common && common->shared >= 0.5))
      common = fit_common(close_->transform.scale);
    // Where a symmetric part just fails as it is, its mirror image may just pass.
    if (copy_ && copy_->transform.mirrors() && close_ && !close_->transform.mirrors() &&
        close_->largest < 1.5 * copy_->largest) {
      copy_.reset();
      common = {close_->transform, shared_area(target_, source_, close_->transform)};
    }
    if (copy_) return copy_pair();
    if (close_ && keeps_a_side(target_, source_, close_->transform, scale_of(close_->transform)))
      close_.reset();
    const bool shares_most = common->shared >= kLeastShared && common->transform.scale == units_;
    if (!(wants_changes || request_.allow_changed) || !(close_ || shares_most)) return std::nullopt;
    return changed_pair(*common);
  }

 private:
  [[nodiscard]] double tolerance() const { return limits_.tolerance * a_.gauge.diameter; }
  [[nodiscard]] double slack() const { return tolerance() / 25; }
  [[nodiscard]] double scale_of(const Similarity& transform) const {
    return transform.scale / units_;
  }

  // Ends on the first fit that makes them copies, or lays them within the tolerance.
  void search() {
    align::Request request;
    request.good_enough = limits_.of_search * a_.gauge.diameter;
    request.hopeless = 2 * request.good_enough + kFrameError * a_.gauge.diameter;
    // Noise on fine detail, or faces given twice, moves a principal frame far more than the
    // surface.
    if (!have_one_spread(a_.gauge, b_.gauge))
      request.frames = {hull_frame(a_.gauge), hull_frame(b_.gauge)};
    request.checked = 64;
    request.samples = 128;
    request.objection = [this](const align::Alignment& fit) -> std::optional<Probe> {
      const std::optional<ProvedFit> copy = copies_.prove(fit.transform, fit.largest);
      if (!copy) return objection_to_closeness(fit);
      const auto order = [](const ProvedFit& one) {
        return std::pair(one.transform.mirrors(), one.largest);
      };
      if (!copy_ || order(*copy) < order(*copy_)) copy_ = copy;
      // A symmetric part may fit another way round with every facet in its place.
      const bool may_be_one_mesh =
          a_.gauge.faces == b_.gauge.faces && have_one_spread(a_.gauge, b_.gauge);
      if (may_be_one_mesh && copy->largest > kRoundingDeviation * a_.gauge.diameter)
        return copy->where;
      return std::nullopt;
    };
    align::align(target_, source_, request);
  }

  std::optional<Probe> objection_to_closeness(const align::Alignment& fit) {
    std::optional<Probe> objection;
    const auto holds = [&](const Similarity& transform) {
      const align::Deviation found = deviation(target_, source_, transform, tolerance(), slack());
      if (found.is_within) close_ = {found, transform};
      objection = found.is_within ? std::nullopt : std::optional(found.where);
      return found.is_within;
    };
    if (may_be_same_size_ && std::abs(units_ / fit.transform.scale - 1) <= limits_.of_search) {
      std::vector<Probe> probes = probes_of(target_, source_, 128, 8);
      const Similarity held = fit.transform.with_scale(units_, source_.centre());
      if (holds(refine(target_, source_, held, probes, true).transform)) return objection;
    }
    holds(fit.transform);
    return objection;
  }

  align::CommonFit fit_common(double scale) {
    std::vector<Similarity> starts;
    if (close_) starts.push_back(close_->transform.with_scale(scale, source_.centre()));
    align::CommonFit fit;
    std::tie(fit, copy_) = copies_.fit_and_prove(
        {.scale = scale, .may_rescale = scale != units_, .may_mirror = true, .starts = starts});
    return fit;
  }

  [[nodiscard]] DuplicatePair pair_of(const ProvedFit& fit) const {
    DuplicatePair pair;
    pair.deviation = fit.largest / a_.gauge.diameter;
    pair.scale = scale_of(fit.transform);
    pair.mirrored = fit.transform.mirrors();
    pair.transform = fit.transform.rows();
    pair.gap = fit.largest * 1000 * unit_beside(a_.gauge, b_.gauge, request_);
    pair.is_within_tolerance = fit.largest <= tolerance();
    return pair;
  }

  [[nodiscard]] DuplicatePair copy_pair() const {
    DuplicatePair pair = pair_of(*copy_);
    const bool is_same_mesh =
        a_.gauge.faces == b_.gauge.faces && pair.deviation <= kRoundingDeviation;
    pair.kind = pair.mirrored     ? CopyKind::kMirrored
                : pair.scale != 1 ? CopyKind::kScaled
                : is_same_mesh    ? CopyKind::kSameGeometry
                                  : CopyKind::kRemeshed;
    return pair;
  }

  [[nodiscard]] DuplicatePair changed_pair(const align::CommonFit& common) const {
    std::optional<ProvedFit> fit;
    const bool is_rigid = common.transform.scale == units_;
    if (!close_ ||
        (is_rigid ? common.shared_corners >= kLeastToFitOn : common.shared >= kLeastShared))
      fit = {deviation(target_, source_, common.transform, align::kAnyReach, slack()),
             common.transform};
    // Least squares splits a change between both sides, and may so bring it within the tolerance.
    if (!fit ||
        (close_ && request_.allow_changed && 1.02 * fit->largest + 2 * slack() > tolerance()))
      fit = close_;
    DuplicatePair pair = pair_of(*fit);
    pair.kind = CopyKind::kChanged;
    pair.shared = common.shared;
    return pair;
  }

  const CheckedMesh& a_;
  const CheckedMesh& b_;
  const align::Surface& target_;
  const align::Surface& source_;
  const DuplicateRequest& request_;
  Limits limits_;
  double units_;
  bool may_be_same_size_;
  align::CopyProver copies_;
  std::optional<ProvedFit> copy_;
  std::optional<ProvedFit> close_;  // Within the tolerance.
};

}  // namespace

std::optional<DuplicatePair> check_pair(const CheckedMesh& a, const CheckedMesh& b,
                                        const DuplicateRequest& request, bool wants_changes) {
  return PairCheck(a, b, request).run(wants_changes);
}

}  // namespace shapedex::duplicates
