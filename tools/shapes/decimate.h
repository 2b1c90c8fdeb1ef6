#pragma once

#include "host/mesh/raw_mesh.h"

namespace shapedex::shapes {

/// Collapses the edges of a welded mesh, by meshoptimizer, until `share` of its faces are left or
/// the next collapse would cost over `error` of its size. A face given twice counts once.
RawMesh decimated(RawMesh mesh, double share, double error);

}  // namespace shapedex::shapes
