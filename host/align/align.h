// Finds the similarity that lays one surface on another.
//
// Starting transforms come in rounds: the caller's, those that match the principal axes, and for a
// part whose axes are ambiguous, a sweep about each axis that it does have. In each round a few
// probes pick the likeliest starts, and ICP refines them. A fit may be close nearly everywhere, as
// for a gear that is one tooth off and has its keyway in the wrong place. Its worst points are then
// kept as "witnesses": probes that weigh more in the choice of the next start.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <span>

#include "host/align/icp.h"

namespace shapedex::align {

/// Distances are from each surface to the other, in the target's coordinates.
struct Alignment {
  Similarity transform;  ///< Takes the source onto the target.
  double rms;            ///< Over the samples by area.
  /// Over those samples and the checked points: a lower bound of the Hausdorff distance.
  double largest;
};

/// Lengths are in the target's coordinates.
struct Request {
  bool may_mirror = true;         ///< It must fit clearly better, so a symmetric part gets none.
  std::optional<double> scale{};  ///< To hold the scale fixed.
  std::span<const Similarity> starts{};  ///< To try first. Those of the wrong hand are passed over.
  /// The target's and the source's, to start from instead of their principal frames.
  std::optional<std::array<Frame, 2>> frames{};
  /// The search ends on the first fit whose `largest` is within this, or is only rounding.
  double good_enough = 0;
  /// A start is not refined if any of a few dozen points lies this far from the other surface.
  double max_start_distance = std::numeric_limits<double>::infinity();
  /// Each fit is checked at this many of each surface's vertices and as many face centres, evenly
  /// thinned, at about half a microsecond each. At least 1.
  std::size_t checked = 1024;
  /// The samples on each surface that a fit rests on: a power of two from 64 to Surface::kSamples.
  std::size_t samples = Surface::kSamples;
  /// If set, the search is strict: a fit is good enough only if this finds no point that disproves
  /// it, and starts that cannot lead to such a fit are given up early.
  std::function<std::optional<Probe>(const Alignment&)> counterexample{};
};

/// The first fit that is good enough. Failing that, the best, unless every start was too far off or
/// there is a `counterexample`.
/// It runs on the calling thread, and the same arguments give the same result.
std::optional<Alignment> align(const Surface& target, const Surface& source,
                               const Request& request = {});

}  // namespace shapedex::align
