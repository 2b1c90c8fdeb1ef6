// Machined parts with too much symmetry to have principal axes. All are about 2 across.
#pragma once

#include "tools/shapes/solids.h"

namespace shapedex::shapes {

/// A spur gear. Like the other round parts, it has a bore of this radius along z.
RawMesh gear(std::uint32_t teeth, double bore, double height);
RawMesh nut(std::uint32_t sides, double bore, double height);
/// A disc with a ring of bolt holes, whose size is a share of the room that each has.
RawMesh flange(std::uint32_t holes, double hole_share, double bore, double height);
/// With a blind hole in each face.
RawMesh drilled_cube(double radius, double depth);

/// Each of the four kinds in turn, with random proportions.
RawMesh symmetric_part(std::size_t number, Random& random);

}  // namespace shapedex::shapes
