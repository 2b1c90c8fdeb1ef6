#include "host/duplicates/pair_check.h"

#include "host/align/common_fit.h"
#include "host/align/copy_fit.h"
#include "host/duplicates/verifier.h"
#include "host/io/sequences.h"

namespace shapedex::duplicates {
namespace {

using align::Probe;
using align::ProvedFit;
using align::Similarity;

// How far the frames of two copies may lay them apart, as a share of the diameter.
constexpr double kFrameError = 0.0075;
// With less of their detail in common, as between noisy copies, least squares gives the better fit.
constexpr double kLeastToFitOn = 0.55;

align::Frame hull_frame(const Signature& signature) {
  return {align::Vector(signature.hull_centre.data()),
          Eigen::Matrix3f(signature.hull_axes.data()).cast<double>(),
          Eigen::Vector3f(signature.hull_widths.data()).cast<double>().cwiseAbs2() / 4};
}

align::Vector sides_of(const align::Surface& surface, const align::Matrix& axes) {
  Eigen::AlignedBox3d box;
  for (std::size_t i = 0; i < surface.vertex_count(); ++i) box.extend(axes * surface.vertex(i));
  return box.sizes();
}

double median_allowance(const align::Surface& surface) {
  std::vector<double> all;
  for (const auto& sample : surface.area_samples()) all.push_back(sample.allowance);
  return nth_smallest(all, all.size() / 2);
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
  PairCheck(const CheckedMesh& a, const CheckedMesh& b, const DuplicateRequest& request,
            bool wants_changes)
      : a_(a), b_(b), request_(request), wants_changes_(wants_changes) {
    // The wider search for coarse copies is only for pairs that could be grouped.
    if (!may_be_same_size_ && !request.allow_scaled) limits_.of_search = limits_.tolerance;
  }

  std::optional<DuplicatePair> run() {
    if (!try_as_revision() && !try_as_copy() && !is_unrelated() && !try_common_fit())
      try_as_changed();
    return result_;
  }

 private:
  // Each stage but the last returns whether it has settled the pair, with or without a result.

  // A pair with common ridges but unlike creases is usually a revision, and has no whole fit.
  bool try_as_revision() {
    if (!have_common_ridges_ || request_.allow_changed ||
        !have_unlike_creases(a_.signature, b_.signature))
      return false;
    if (!wants_changes_) return true;
    common_ = fit_common(units_);
    if (!copy_ && common_->shared >= kLeastShared) result_ = changed_pair(*common_);
    return result_.has_value();
  }

  bool try_as_copy() {
    // One mesh, saved twice, has a fit with every facet in its place. A wider search might end on
    // a symmetric rotation of it, or on its mirror image.
    if (!copy_ && may_be_same_mesh(a_.signature, b_.signature)) search(true);
    if (!copy_ && may_be_copies(a_.signature, b_.signature, request_)) search(false);
    unmirror();
    if (copy_ && !(copy_->transform.mirrors() && close_)) result_ = copy_pair();
    return result_.has_value();
  }

  [[nodiscard]] bool is_unrelated() const {
    return !close_ && !(wants_changes_ && (have_common_ridges_ || has_same_hull()));
  }

  // Fitting on what they have in common may still show them to be copies.
  bool try_common_fit() {
    // Noise leaves nothing better to fit on than all of the surface.
    const bool has_only_noise = close_ && !have_common_ridges_ && !may_have_missed_a_copy();
    if (!copy_ && !has_only_noise && (close_ || !common_)) {
      common_ = best_common_fit();
      unmirror();
    }
    // Where a symmetric part just fails as it is, its mirror image may just pass.
    if (copy_ && copy_->transform.mirrors() && close_ && !close_->transform.mirrors() &&
        close_->largest < 1.5 * copy_->largest) {
      copy_.reset();
      common_.reset();
    }
    if (copy_) result_ = copy_pair();
    return result_.has_value();
  }

  void try_as_changed() {
    if (!common_) common_ = {close_->transform, shared_area(target_, source_, close_->transform)};
    if (close_ && keeps_a_side(target_, source_, close_->transform, scale_of(close_->transform)))
      close_.reset();
    const bool shares_most = common_->shared >= kLeastShared && common_->transform.scale == units_;
    if ((wants_changes_ || request_.allow_changed) && (close_ || shares_most))
      result_ = changed_pair(*common_);
  }

  [[nodiscard]] double tolerance() const { return limits_.tolerance * a_.signature.diameter; }
  [[nodiscard]] double slack() const { return tolerance() / 25; }
  [[nodiscard]] bool has_same_hull() const {
    return may_be_same_size_ && have_same_hull(a_.signature, b_.signature);
  }
  [[nodiscard]] double scale_of(const Similarity& transform) const {
    return transform.scale / units_;
  }

  // Where both meshes are rough, their facets would explain a real difference too.
  [[nodiscard]] std::optional<ProvedFit> unless_rough(std::optional<ProvedFit> copy) const {
    constexpr double kMostRoughness = 0.0125;  // Of the diameter. Two 16-sided tubes have that.
    if (!copy || copy->largest <= DuplicateRequest::kUsualTolerance * a_.signature.diameter)
      return copy;
    const double roughness =
        std::sqrt(median_allowance(target_) * copy->transform.scale * median_allowance(source_));
    return roughness > kMostRoughness * a_.signature.diameter ? std::nullopt : copy;
  }

  // Ends on the first fit that makes them copies, or lays them within the tolerance.
  void search(bool is_exact) {
    align::Request request{.checked = 64, .samples = 128};
    request.good_enough = limits_.of_search * a_.signature.diameter;
    if (is_exact)
      request.good_enough = std::min(request.good_enough, 2 * target_.least_allowance());
    request.max_start_distance = 2 * request.good_enough + kFrameError * a_.signature.diameter;
    // Noise on fine detail, or faces given twice, moves a principal frame far more than the
    // surface.
    if (!have_same_moments(a_.signature, b_.signature))
      request.frames = {hull_frame(a_.signature), hull_frame(b_.signature)};
    request.counterexample = [&](const align::Alignment& fit) -> std::optional<Probe> {
      const std::optional<ProvedFit> copy = unless_rough(copies_.prove(fit.transform, fit.largest));
      if (!copy) {
        return is_exact && !copies_.witnesses().empty() ? copies_.witnesses().back()
                                                        : point_beyond_tolerance(fit);
      }
      copy_ = copy;
      return std::nullopt;
    };
    align::align(target_, source_, request);
  }

  std::optional<Probe> point_beyond_tolerance(const align::Alignment& fit) {
    std::optional<Probe> beyond;
    const auto holds = [&](const Similarity& transform) {
      const align::Deviation found = deviation(target_, source_, transform, tolerance(), slack());
      if (found.is_within) close_ = {found, transform};
      beyond = found.is_within ? std::nullopt : std::optional(found.where);
      return found.is_within;
    };
    if (!may_be_same_size_ || std::abs(units_ / fit.transform.scale - 1) > limits_.of_search) {
      holds(fit.transform);
      return beyond;
    }
    std::vector<Probe> probes = probes_of(target_, source_, 128, 8);
    Similarity held = fit.transform.with_scale(units_, source_.centre());
    // Least squares does not minimise the largest gap. If a slightly scaled fit is within the
    // tolerance, an unscaled one may be too, given more weight on the points that fail.
    for (int round = 0; round < 5; ++round) {
      held = refine(target_, source_, held, probes, true).transform;
      if (holds(held)) break;
      probes.insert(probes.end(), 12, *beyond);
      if (round == 0 && !holds(fit.transform)) return beyond;
    }
    return std::nullopt;
  }

  // A part with a plane of symmetry is its own mirror image, and a search may meet either first.
  void unmirror() {
    if (!copy_ || !copy_->transform.mirrors()) return;
    std::vector<Probe> probes = probes_of(target_, source_, 8, 16);
    for (int axis = 0; axis < 3; ++axis) {
      const align::Vector normal = target_.axes().row(axis);
      const align::Matrix flip = align::Matrix::Identity() - 2 * normal * normal.transpose();
      const Similarity start =
          Similarity::taking(target_.centre(), target_.centre(), flip, 1) * copy_->transform;
      if (explained_share(align::Overlay(target_, source_, start), probes) < 0.9) continue;
      if (const std::optional<ProvedFit> proper = copies_.prove(start, copy_->largest)) {
        copy_ = proper;
        return;
      }
    }
  }

  // A rod, or a part with a speck, is within the tolerance however it is turned.
  [[nodiscard]] bool may_have_missed_a_copy() const {
    return close_ && a_.signature.ridges.has_creases() &&
           (have_like_creases(a_.signature, b_.signature) ||
            a_.signature.diameter > 4 * std::sqrt(target_.area()));
  }

  align::CommonFit best_common_fit() {
    if (!close_ || close_->transform.scale == units_) return fit_common(units_);
    if (may_be_same_size_ || have_common_ridges_) {
      align::CommonFit rigid = fit_common(units_);
      if (copy_ || rigid.shared >= 0.5) return rigid;
    }
    return fit_common(close_->transform.scale);
  }

  align::CommonFit fit_common(double scale) {
    std::vector<Similarity> starts;
    if (close_) starts.push_back(close_->transform.with_scale(scale, source_.centre()));
    align::CommonFit fit;
    std::tie(fit, copy_) =
        copies_.fit_and_prove({.scale = scale,
                               .may_rescale = scale != units_,
                               .may_mirror = true,
                               .starts = starts,
                               .needs_a_common_ridge = !close_ && !has_same_hull(),
                               .effort = may_have_missed_a_copy() ? 4 : 1});
    copy_ = unless_rough(copy_);
    return fit;
  }

  [[nodiscard]] DuplicatePair pair_of(const ProvedFit& fit) const {
    DuplicatePair pair;
    pair.deviation = fit.largest / a_.signature.diameter;
    pair.scale = scale_of(fit.transform);
    pair.mirrored = fit.transform.mirrors();
    pair.transform = fit.transform.rows();
    pair.gap = fit.largest * 1000 * inferred_unit(a_.signature, b_.signature, request_);
    pair.is_within_tolerance = fit.largest <= tolerance();
    return pair;
  }

  [[nodiscard]] DuplicatePair copy_pair() const {
    DuplicatePair pair = pair_of(*copy_);
    const bool is_same_mesh =
        a_.signature.faces == b_.signature.faces &&
        (pair.deviation <= kRoundingDeviation ||
         copy_->largest <= rounding_between(target_, source_, copy_->transform));
    pair.kind = pair.mirrored     ? CopyKind::kMirrored
                : pair.scale != 1 ? CopyKind::kScaled
                : is_same_mesh    ? CopyKind::kSameGeometry
                                  : CopyKind::kRemeshed;
    return pair;
  }

  [[nodiscard]] DuplicatePair changed_pair(const align::CommonFit& common) const {
    std::optional<ProvedFit> fit;
    const bool is_rigid = common.transform.scale == units_;
    // Noise moves every ridge, but may leave much area within a chord.
    const bool rests_on_details = common.shared_details >= kLeastToFitOn ||
                                  (common.shared >= kLeastToFitOn && have_common_ridges_);
    if (!close_ || (is_rigid ? rests_on_details : common.shared >= kLeastShared))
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
  const DuplicateRequest& request_;
  bool wants_changes_;
  const align::Surface& target_ = a_.surface;
  const align::Surface& source_ = b_.surface;
  Limits limits_{a_.signature, b_.signature, request_};
  double units_ = unit_ratio(a_.signature, b_.signature, request_);
  bool may_be_same_size_ = may_be_same_size(a_.signature, b_.signature, request_);
  bool have_common_ridges_ = common_ridges(a_.signature, b_.signature, request_) > 0;
  align::CopyProver copies_{
      target_, source_, {units_, true, limits_.of_copy* a_.signature.diameter, slack()}};
  std::optional<ProvedFit> copy_;   // Meshing and rounding explain every gap.
  std::optional<ProvedFit> close_;  // Within the tolerance.
  std::optional<align::CommonFit> common_;
  std::optional<DuplicatePair> result_;
};

}  // namespace

std::optional<DuplicatePair> check_pair(const CheckedMesh& a, const CheckedMesh& b,
                                        const DuplicateRequest& request, bool wants_changes) {
  return PairCheck(a, b, request, wants_changes).run();
}

}  // namespace shapedex::duplicates
