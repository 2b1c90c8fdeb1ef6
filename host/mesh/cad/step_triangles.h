// The tessellated geometry of AP242, which Open CASCADE reads only from 7.7 on.
#pragma once

#include <span>

#include "host/mesh/cad/exchange.h"
#include "host/mesh/raw_mesh.h"

namespace shapedex::step {

/// Whether an item of a representation is a tessellated solid, shell or surface.
bool is_tessellated(const Entity& item);

/// In the unit of their representation. Throws a DataError.
RawMesh triangles_of(const Exchange& file, std::span<const Id> items);

}  // namespace shapedex::step
