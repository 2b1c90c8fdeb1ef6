// Lays two versions of a part on each other by what they have in common, so that neither a changed
// region nor a distant speck pulls the rest out of line.
//
// An unchanged edge has its old length, and one pair of such edges gives the whole transform. Where
// none is left, the principal axes give starts. Each promising start is refined robustly.
#pragma once

#include <span>

#include "host/align/align.h"

namespace shapedex::align {

struct CommonFitRequest {
  double scale = 1;
  bool may_rescale = false;              ///< Then `scale` is only where to begin.
  bool may_mirror = false;               ///< A mirror has to fit better.
  std::span<const Similarity> starts{};  ///< Tried first, so they win ties.
  std::span<const Probe> witnesses{};    ///< Points that disproved an earlier fit.
  /// Gives up, with nothing shared, unless matching two ridges already aligns much area.
  bool needs_a_common_ridge = false;
  int effort = 1;  ///< The starts that are tried grow with it.
};

struct CommonFit {
  Similarity transform;  ///< Takes the source onto the target.
  double shared = 0;
  /// Of the samples of detail. Noise moves all corners, but leaves much area within a chord.
  double shared_details = 0;
  bool fits_all_details = false;  ///< All samples of detail, and all witnesses.
};

CommonFit fit_common(const Surface& target, const Surface& source, const CommonFitRequest& request);

/// The share of the probes whose gap meshing and rounding explain.
double explained_share(const Overlay& overlay, std::span<Probe> probes);

/// The share of both surfaces' area where meshing and rounding explain the gap. It is from samples,
/// and good to about 0.01.
double shared_area(const Surface& target, const Surface& source, const Similarity& transform);

}  // namespace shapedex::align
