// How far a nuisance moves the descriptors of a generated solid: section 4.1 of Akgül et al. 2009,
// and sections 6.3 and 6.4 of Körtgen et al. 2003.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "shapedex/recipe.h"

namespace shapedex {

enum class Solid { kCone, kSphere, kCylinder };

enum class Nuisance {
  kResolution,  ///< Segments around the axis, and along it. The original has 128.
  kNoise,       ///< The deviation of each coordinate, over the bounding box's diagonal.
  /// Degrees about a random axis, after the pose is normalised. It is for channels of triangles
  /// that have a direction.
  kRotation,
  kSamples  ///< The shape contexts on a copy.
};

struct SensitivityRequest {
  Solid solid = Solid::kSphere;
  Nuisance nuisance = Nuisance::kNoise;
  std::vector<double> levels{};  ///< None for a range that suits the nuisance.
  std::size_t trials = 5;
};

struct Variation {
  std::string channel;  ///< Or "contexts".
  double level;
  /// The mean over the trials of the unweighted distance from the original, or of the cost of
  /// matching.
  double distance;
};

/// Channel by channel, with levels rising. The trials are the same in every run.
std::vector<Variation> sensitivity(const Recipe& recipe, const SensitivityRequest& request,
                                   const Options& options = {});

/// Throws the UsageError that `sensitivity` would.
void check_sensitivity(const Recipe& recipe, const SensitivityRequest& request);

}  // namespace shapedex
