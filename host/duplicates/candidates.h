// Proposes pairs from indexes that do not depend on a model's pose: the graphs on the descriptors'
// key, k-d trees on the signatures, and a sorted list of ridges' lengths. Noise and decimation move
// a signature's hull far less than a key, its moments and creases show details that are too small
// for one, and a revision keeps most of its ridges.
#pragma once

#include <cstdint>
#include <vector>

#include "host/duplicates/shape_set.h"

namespace shapedex::duplicates {

struct Candidate {
  std::uint32_t shape;
  Relation relation;
  float dissimilarity;
};

/// For each shape of a set, a few shapes that its signature does not rule out, the likeliest first.
using Candidates = std::vector<std::vector<Candidate>>;

/// Among the shapes that outrank it.
Candidates candidates_within(const ShapeSet& set, const DuplicateRequest& request, Call& call);

struct CrossCandidates {
  Candidates of_first, of_second;  ///< Among the shapes of the other set.
  Candidates within_first;         ///< As above, for the shapes that have any in `of_first`.
};

CrossCandidates candidates_across(const ShapeSet& first, const ShapeSet& second,
                                  const DuplicateRequest& request, Call& call);

}  // namespace shapedex::duplicates
