// Lifelike shapes that are seldom near copies of each other, for fitting projections and for
// benchmarks.
#pragma once

#include <span>

#include "tools/shapes/builder.h"

namespace shapedex::shapes {

/// A way to put pieces together, with x forward and z up. It leaves so many choices and sizes to
/// chance that two results are seldom alike.
using Plan = void (*)(Builder&);

std::span<const Plan> living_plans();
std::span<const Plan> vehicle_plans();
std::span<const Plan> household_plans();
std::span<const Plan> machine_plans();

/// Follows any plan, and may add stray pieces. It has about 600 triangles on average.
RawMesh unrelated_shape(Random& random);

}  // namespace shapedex::shapes
