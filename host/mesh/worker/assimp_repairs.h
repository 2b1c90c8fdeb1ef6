// Where Assimp would fail over something beside the shape, or quietly give another shape.
#pragma once

#include <string>
#include <string_view>

namespace shapedex {

/// Repairs `bytes`, or throws a DataError for what Assimp would misread. Returns the metres in a
/// unit of what Assimp will give, as far as the text says, or 0.
double repair_for_assimp(std::string_view name, std::string& bytes);

/// Whether a warning from Assimp means that it has left out some of the shape.
bool warns_of_lost_shape(std::string_view warning);

}  // namespace shapedex
