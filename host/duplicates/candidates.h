// Proposes pairs from indexes that do not depend on a model's pose: the graphs on the descriptors'
// key, k-d trees on the gauges, and a sorted list of ridges' lengths. Noise and decimation move a
// gauge's hull far less than a key, its moments and creases show details that are too small for
// one, and a revision keeps most of its ridges.
#pragma once

#include <cstdint>
#include <vector>

#include "host/duplicates/stock.h"

namespace shapedex::duplicates {

struct Candidate {
  std::uint32_t shape;
  Relation relation;
  float unlikeness;
};

/// For each shape of a stock, a few shapes that its gauge does not rule out, the likeliest first.
using Candidates = std::vector<std::vector<Candidate>>;

/// Among the shapes that outrank it.
Candidates candidates_within(const Stock& stock, const DuplicateRequest& request, Call& call);

struct CrossCandidates {
  Candidates of_first, of_second;  ///< Among the shapes of the other stock.
  Candidates within_first;         ///< As above, for the shapes that have any in `of_first`.
};

CrossCandidates candidates_across(const Stock& first, const Stock& second,
                                  const DuplicateRequest& request, Call& call);

}  // namespace shapedex::duplicates
