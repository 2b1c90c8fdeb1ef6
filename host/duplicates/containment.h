// Files that are copies of the parts of other files.
#pragma once

#include <vector>

#include "host/duplicates/shape_set.h"

namespace shapedex::duplicates {

/// Verified pairs of a model of `files` and a part of a model of `holders`, in no order. The part
/// is `b` if `kind` is kContainedIn, and `a` if it is kContains.
std::vector<DuplicatePair> find_contained(const ShapeSet& files, const Snapshot& holders,
                                          CopyKind kind, DuplicateRequest request, Call& call);

}  // namespace shapedex::duplicates
