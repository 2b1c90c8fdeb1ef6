#pragma once

#include <span>
#include <string>

#include "host/duplicates/shape_set.h"

namespace shapedex::duplicates {

/// Puts the preferred files and shapes first, as `DuplicateRequest::prefer` describes. They then
/// become the representatives, so that every other member is proved against the file that is kept.
void rank_by_preference(ShapeSet& set, std::span<const std::string> prefer);

/// Throws a UsageError for a glob that no model matches, since a slip would keep the wrong files.
void check_preferences(const Snapshot& snapshot, std::span<const std::string> prefer);

}  // namespace shapedex::duplicates
