#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "kernels/sources.h"
#include "shapedex/recipe.h"

namespace shapedex {

struct FeatureTraits {
  enum Kind { kScalar, kDirection, kPosition };

  std::string_view name;
  kernels::Column column;
  Kind kind;
  std::optional<SurfaceKind> only_on;
  /// What it spans. A scalar without one is unbounded, so its range has to be fitted.
  std::optional<std::array<double, 2>> range;

  [[nodiscard]] constexpr int components() const { return kind == kScalar ? 1 : 3; }
  [[nodiscard]] constexpr bool is_magnitude() const { return kind == kScalar && !range; }
};

/// In the order of Feature.
inline constexpr std::array<FeatureTraits, 12> kFeatures{{
    {"R", kernels::kR, FeatureTraits::kScalar, {}, {}},
    {"Rhat", kernels::kRhatX, FeatureTraits::kDirection, SurfaceKind::kTriangles, {}},
    {"Nhat", kernels::kNhatX, FeatureTraits::kDirection, {}, {}},
    {"A", kernels::kA, FeatureTraits::kScalar, SurfaceKind::kTriangles, {{0, 1}}},
    {"D", kernels::kD, FeatureTraits::kScalar, SurfaceKind::kTriangles, {}},
    {"SI", kernels::kSI, FeatureTraits::kScalar, SurfaceKind::kTriangles, {{0, 1}}},
    {"P", kernels::kPX, FeatureTraits::kPosition, SurfaceKind::kVisible, {{-1.5, 1.5}}},
    {"O", kernels::kOutlineX, FeatureTraits::kDirection, SurfaceKind::kVisible, {}},
    {"H", kernels::kThickness, FeatureTraits::kScalar, SurfaceKind::kVisible, {}},
    {"C", kernels::kConvexity, FeatureTraits::kScalar, SurfaceKind::kVisible, {{-1, 1}}},
    {"E", kernels::kElongation, FeatureTraits::kScalar, SurfaceKind::kVisible, {{0, 1}}},
    {"I", kernels::kInterior, FeatureTraits::kScalar, SurfaceKind::kVisible, {}},
}};

inline const FeatureTraits& traits(const Axis& axis) {
  return kFeatures.at(static_cast<std::size_t>(axis.feature));
}

inline kernels::Origin origin_of(const Channel& channel) {
  return channel.surface == SurfaceKind::kVisible ? kernels::Origin::kVisible
                                                  : kernels::Origin::kTriangles;
}

std::size_t target_count(const Axis& axis);

/// Where two unequal recipes first differ, in words.
std::string difference(const Recipe& a, const Recipe& b);

}  // namespace shapedex
