#pragma once

#include <span>

#include "host/mesh/parts.h"

namespace shapedex {

/// Turns the names that the parts come with into labels. One without a name gets its place in the
/// list, counted from 1, and a second of one name becomes "Bracket~2".
void settle_labels(std::span<PreparedPart> parts);

/// Throws a DataError that lists the labels if there is no such part.
const PreparedPart& find_part(std::span<const PreparedPart> parts, std::string_view label);

}  // namespace shapedex
