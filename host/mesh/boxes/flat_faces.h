#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>

namespace shapedex {

inline constexpr std::size_t kFaceSamples = 256;

/// A triangle's normal, of any length, and the share of the mesh's area that it stands for.
struct FaceSample {
  float x, y, z, share;
};

/// The directions that most of a made part's flat faces have, as unit vectors.
struct FlatAxes {
  std::optional<Eigen::Vector3f> first;
  std::optional<Eigen::Vector3f> second;  ///< Perpendicular to the first.
};

/// Of at most kFaceSamples.
FlatAxes flat_axes(std::span<const FaceSample> samples);

}  // namespace shapedex
