#pragma once

#include "host/mesh/boxes/flat_faces.h"
#include "host/mesh/boxes/rectangle.h"

namespace shapedex {

/// x, y, z and 0.
using Lanes = float __attribute__((vector_size(16)));

inline float padded_volume(const Eigen::Vector3f& sides) {
  return (sides.array() + kBoxPadding).prod();
}

/// The sides of a box around points within [-1, 1], in no order. No box can be smaller than
/// `volume`, which saves some of the search.
Eigen::Vector3f oriented_sides(std::span<const kernels::Point> points, const FlatAxes& flat,
                               double volume);

}  // namespace shapedex
