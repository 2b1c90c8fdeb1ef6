#pragma once

#include <array>
#include <string_view>

#include "kernels/sources.h"
#include "shapedex/recipe.h"

namespace shapedex {

struct FeatureTraits {
  std::string_view name;
  kernels::Column column;
  int components;
  bool is_magnitude;  ///< Unbounded, so its range has to be fitted. Other scalars span 0 to 1.
};

/// In the order of Feature.
inline constexpr std::array<FeatureTraits, 6> kFeatures{{{"R", kernels::kR, 1, true},
                                                         {"Rhat", kernels::kRhatX, 3, false},
                                                         {"Nhat", kernels::kNhatX, 3, false},
                                                         {"A", kernels::kA, 1, false},
                                                         {"D", kernels::kD, 1, true},
                                                         {"SI", kernels::kSI, 1, false}}};

inline const FeatureTraits& traits(const Axis& axis) {
  return kFeatures.at(static_cast<std::size_t>(axis.feature));
}

/// Throws a DataError unless the recipe is within its limits. Ranges and bandwidths may be missing.
void check_limits(const Recipe& recipe);

/// Where two unequal recipes first differ, in words.
std::string difference(const Recipe& a, const Recipe& b);

}  // namespace shapedex
