// Turns a near fit into one under which meshing and rounding explain the gap at every point.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/align/common_fit.h"
#include "host/align/deviation.h"

namespace shapedex::align {

struct ProvedFit : Deviation {
  Similarity transform;
};

class CopyProver {
 public:
  struct Rules {
    double likely_scale;  ///< A fit is given this scale if the proof still holds.
    bool may_rescale;
    double limit = kAnyReach;  ///< On any gap.
    double slack = 0;          ///< As for `deviation`.
  };

  CopyProver(const Surface& target, const Surface& source, const Rules& rules)
      : target_(target), source_(source), rules_(rules) {}

  /// `gap` is about the largest under `start`.
  std::optional<ProvedFit> prove(const Similarity& start, double gap);

  /// As `fit_common`, with the witnesses. A fit that explains all samples goes to `prove`. If that
  /// fails the search goes on: a small feature may be on the wrong side, or of the wrong hand.
  std::pair<CommonFit, std::optional<ProvedFit>> fit_and_prove(CommonFitRequest request);

  /// For each proof that has failed, a point that disproved it. The latest is last.
  [[nodiscard]] std::span<const Probe> witnesses() const { return witnesses_; }

 private:
  [[nodiscard]] bool is_only_rounding(double scale) const;
  std::optional<ProvedFit> prove_refined(Similarity fit, std::vector<Probe> probes, Probe& witness);

  const Surface& target_;
  const Surface& source_;
  Rules rules_;
  std::vector<Probe> witnesses_;
};

}  // namespace shapedex::align
