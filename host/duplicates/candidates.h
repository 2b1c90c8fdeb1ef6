// Proposes pairs worth verifying. It asks several indexes, none of which depends on a model's pose:
// - graphs on the descriptors' key;
// - a k-d tree on the convex hull, which noise and decimation move far less than a key;
// - k-d trees on moments and creases, which show details that are too small for a key;
// - a sorted list of the lengths of ridges, most of which a revision keeps.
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

/// Each shape gets candidates of higher rank only.
Candidates candidates_within(const ShapeSet& set, const DuplicateRequest& request, Call& call);

struct CrossCandidates {
  Candidates of_first, of_second;  ///< Among the shapes of the other set.
  Candidates within_first;         ///< As above, for the shapes that have any in `of_first`.
};

CrossCandidates candidates_across(const ShapeSet& first, const ShapeSet& second,
                                  const DuplicateRequest& request, Call& call);

}  // namespace shapedex::duplicates
