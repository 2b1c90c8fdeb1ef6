#pragma once

#include <Eigen/Geometry>

#include "kernels/mesh_view.h"

namespace shapedex::scans {

using Eigen::Matrix3f;
using Eigen::Vector3f;

inline Vector3f place_of(const kernels::Point& p) { return {p.x, p.y, p.z}; }

/// A point of a surface. Its normal may face either way.
struct Sample {
  Vector3f place, normal;
};

}  // namespace shapedex::scans
