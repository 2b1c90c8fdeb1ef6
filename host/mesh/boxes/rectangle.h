#pragma once

#include <Eigen/Core>
#include <span>

#include "kernels/mesh_view.h"

namespace shapedex {

/// Projects the points onto the plane of two perpendicular unit vectors, and returns the direction
/// of one side of the smallest rectangle around them, as a unit vector in that plane's coordinates.
Eigen::Vector2f smallest_rectangle(std::span<const kernels::Point> points, const Eigen::Vector3f& u,
                                   const Eigen::Vector3f& v);

}  // namespace shapedex
