// Which files of the groups could go.
#pragma once

#include "host/duplicates/shape_set.h"

namespace shapedex::duplicates {

/// Fills in the pairs' files, which of them are redundant, and the bytes that they take.
void find_redundant(Duplicates& found, const ShapeSet& first, const ShapeSet& second);

}  // namespace shapedex::duplicates
