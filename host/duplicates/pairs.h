// From links between shapes to pairs of files.
#pragma once

#include "host/duplicates/shape_set.h"

namespace shapedex::duplicates {

/// In both, a group is any number but 0, and the pairs are in no order.
Duplicates pairs_within(const ShapeSet& set, const DuplicateRequest& request, Call& call);
Duplicates pairs_across(const ShapeSet& first, const ShapeSet& second,
                        const DuplicateRequest& request, Call& call);

}  // namespace shapedex::duplicates
