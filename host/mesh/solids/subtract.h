#pragma once

#include <vector>

#include "host/mesh/raw_mesh.h"

namespace shapedex {

/// The boundary of a volume. It may overlap itself, face inward or have small holes.
struct Operand {
  RawMesh mesh;
  bool is_negative = false;
};

/// What is left when each negative volume is cut out of the solid ones before it: their surfaces,
/// less what lies in a cut, and the walls of the cuts. Solids are not joined to one another, and
/// the result is not a closed mesh: a corner of one triangle may lie on another's edge.
RawMesh subtract(std::vector<Operand> operands);

}  // namespace shapedex
