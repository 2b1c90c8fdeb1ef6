// Units and placements in a STEP file (ISO 10303-41 and 42).
#pragma once

#include "host/mesh/cad/exchange.h"
#include "host/mesh/scenes/scene.h"

namespace shapedex::step {

/// The unit of length of a representation's context, or 0 if it has none.
double millimetres_per_unit(const Exchange& file, const Entity& context);

/// A list of two or three numbers.
Eigen::Vector3d coordinates_of(const Value& list);

/// From an axis placement's or a transformation operator's own frame to the one it is given in.
/// Its origin is multiplied by `scale`.
Transform frame_of(const Exchange& file, const Entity& placement, double scale);

}  // namespace shapedex::step
