#pragma once

#include <span>

#include "host/mesh/raw_mesh.h"

namespace shapedex {

/// How far saving may have moved a coordinate, judged from the values alone: whether they all fit
/// float32, and how many decimals they have. `low` and `high` bound the vertices.
double coordinate_rounding(std::span<const Vertex> vertices, const Vertex& low, const Vertex& high);

}  // namespace shapedex
