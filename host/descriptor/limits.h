#pragma once

#include <cstddef>

#include "shapedex/recipe.h"

namespace shapedex {

/// Of a recipe's file.
inline constexpr std::size_t kMaxRecipeBytes = std::size_t{1} << 20;

/// Throws a DataError unless the recipe is within its limits. Ranges and bandwidths may be missing.
void check_limits(const Recipe& recipe);

/// Throws a DataError that names the channel and the rule, unless it holds.
void require(bool holds, const Channel& channel, std::string_view rule);

inline bool within(double value, double low, double high) { return value >= low && value <= high; }

}  // namespace shapedex
