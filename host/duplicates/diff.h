#pragma once

#include "shapedex/diff.h"
#include "shapedex/duplicates.h"

namespace shapedex::duplicates {

/// Under the pair's own transform, on the calling thread, and with coarser outlines than `diff`.
Diff diff_of_pair(const PreparedMesh& a, const PreparedMesh& b, const DuplicatePair& pair,
                  const DuplicateRequest& request);

}  // namespace shapedex::duplicates
