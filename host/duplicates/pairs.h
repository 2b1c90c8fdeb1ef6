// From links between shapes to pairs of files.
#pragma once

#include "host/duplicates/shape_set.h"
#include "host/runtime/call.h"
#include "shapedex/duplicates.h"

namespace shapedex::duplicates {

/// Both leave the pairs unsorted, and the groups with arbitrary numbers above 0.
Duplicates pairs_within(const ShapeSet& set, const DuplicateRequest& request, Call& call);
Duplicates pairs_across(const ShapeSet& first, const ShapeSet& second,
                        const DuplicateRequest& request, Call& call);

/// "3 of 200 test models have a copy, 2 more a changed version".
std::string copies_in_words(std::size_t copies, std::size_t changed, std::size_t models,
                            std::string_view noun);

/// Fills in the pairs' files, which of them are redundant, and the bytes that they take.
void find_redundant(Duplicates& found, const ShapeSet& first, const ShapeSet& second);

}  // namespace shapedex::duplicates
