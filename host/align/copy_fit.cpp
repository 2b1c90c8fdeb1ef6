#include "host/align/copy_fit.h"

#include <algorithm>

namespace shapedex::align {
namespace {

constexpr int kMostRefits = 6;
// A fit that leaves more of its own probes unexplained is not worth refining.
constexpr double kLeastExplained = 0.95;
// How many probes a witness counts for.
constexpr std::size_t kProbesPerWitness = 6;

}  // namespace

// Whether rounding could explain the difference between this scale and the likely one.
bool CopyProver::is_only_rounding(double scale) const {
  return std::abs(scale - rules_.likely_scale) * source_.rms_radius() <
         rounding_between(target_, source_, {.scale = scale}) / 2;
}

std::optional<ProvedFit> CopyProver::prove(const Similarity& start, double gap) {
  Probe witness{target_.samples()[0], false};
  if (!target_.precision().resolves_surface || !source_.precision().resolves_surface) {
    witnesses_.push_back(witness);
    return std::nullopt;
  }
  const auto held = [&](const Similarity& fit) {
    return fit.with_scale(rules_.likely_scale, source_.centre());
  };
  // Most copies are one mesh, and need no look at their facets.
  const double rounding = rounding_between(target_, source_, start);
  if (gap <= rounding) {
    const Similarity fit = is_only_rounding(start.scale) ? held(start) : start;
    const Deviation found = deviation(target_, source_, fit, std::min(rounding, rules_.limit));
    if (found.is_within) return ProvedFit{found, fit};
  }

  std::vector<Probe> probes = probes_of(target_, source_, 32, 40);
  const bool keep_scale = !rules_.may_rescale || is_only_rounding(start.scale);
  const Similarity free = refine_robustly(target_, source_, keep_scale ? held(start) : start,
                                          probes, keep_scale, gap + rounding);
  std::optional<ProvedFit> copy;
  if (explained_share(Overlay(target_, source_, free), probes) < kLeastExplained) {
    witness = unexplained_point(target_, source_, free).value_or(witness);
  } else if (is_only_rounding(free.scale)) {
    copy = prove_refined(held(free), probes, witness);
  } else {
    const double change = std::abs(free.scale - rules_.likely_scale) * source_.rms_radius();
    if (change < rules_.limit) {
      copy = prove_refined(refine_robustly(target_, source_, held(free), probes, true, 2 * change),
                           probes, witness);
    }
    if (!copy) copy = prove_refined(free, probes, witness);
    // A change of size that is less than the facets' own gaps is no evidence of one.
    if (copy && std::abs(copy->transform.scale - rules_.likely_scale) * source_.rms_radius() <
                    copy->largest / 2) {
      copy = prove_refined(held(copy->transform), probes, witness);
    }
  }
  if (!copy) witnesses_.push_back(witness);
  return copy;
}

std::pair<CommonFit, std::optional<ProvedFit>> CopyProver::fit_and_prove(CommonFitRequest request) {
  constexpr int kMostRounds = 3;
  Similarity last;
  for (int round = 1;; ++round) {
    request.witnesses = witnesses_;
    const CommonFit fit = fit_common(target_, source_, request);
    if (!fit.fits_all_details || fit.shared < 0.8) return {fit, std::nullopt};
    const std::optional<ProvedFit> copy = prove(fit.transform, 0);
    if (copy || round == kMostRounds) return {fit, copy};
    last = fit.transform;
    request.starts = {&last, 1};
  }
}

// The probes may have missed the one small face that says where the part belongs. So a point that
// fails joins them, as long as a new fit then explains it.
std::optional<ProvedFit> CopyProver::prove_refined(Similarity fit, std::vector<Probe> probes,
                                                   Probe& witness) {
  const bool keep_scale = fit.scale == rules_.likely_scale;
  for (int refits = 0; const auto point = unexplained_point(target_, source_, fit); ++refits) {
    witness = *point;
    const Overlay before(target_, source_, fit);
    const double gap = before.contact(witness).distance;
    if (refits == kMostRefits || gap > rules_.limit ||
        explained_share(before, probes) < kLeastExplained)
      return std::nullopt;
    probes.insert(probes.end(), kProbesPerWitness, witness);
    const Similarity next = refine_robustly(target_, source_, fit, probes, keep_scale, gap);
    const Overlay overlay(target_, source_, next);
    const Overlay::Contact contact = overlay.contact(witness);
    if (contact.distance > std::min(0.95 * gap, 1.3 * overlay.allowance(witness, contact)))
      return std::nullopt;
    fit = next;
  }
  const Deviation found = deviation(target_, source_, fit, rules_.limit, rules_.slack);
  witness = found.where;
  return found.is_within ? std::optional(ProvedFit{found, fit}) : std::nullopt;
}

}  // namespace shapedex::align
