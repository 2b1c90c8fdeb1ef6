#pragma once

#include <Eigen/Core>
#include <span>

#include "kernels/mesh_view.h"

namespace shapedex {

/// Added to each side before boxes are compared. Flat ones then differ in volume, and of a wedge's
/// two equal boxes, that with the shorter sides is the smaller.
inline constexpr float kBoxPadding = 2e-3F;

struct Rectangle {
  Eigen::Vector3f side;  ///< The direction of one of them.
  float padded_area;
};

/// The smallest one around points within [-1, 1], projected onto the plane of two perpendicular
/// unit vectors. Points up to `tolerance` beyond the hull of the others may be left out.
Rectangle smallest_rectangle(std::span<const kernels::Point> points, const Eigen::Vector3f& u,
                             const Eigen::Vector3f& v, float tolerance);

}  // namespace shapedex
