// Machined parts. The first four have too much symmetry for principal axes, and are about 2 across.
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

/// A hexagonal head, one high, on a round shank along z.
RawMesh bolt(double shank_radius, double length);
/// Of square cells about 2 across, in rows, the first `holes` of which are drilled through.
RawMesh drilled_plate(std::uint32_t columns, std::uint32_t rows, std::uint32_t holes, double radius,
                      double height);
/// Stands the letters "HI", this tall, on the plane z = `place[2]`.
RawMesh embossed(RawMesh mesh, const Vertex& place, double letter, double relief);
/// Three arms of different lengths, which no turn lays on their mirror image.
RawMesh bracket(const Vertex& arms, double thickness);

/// Each of the first four kinds in turn, with random proportions.
RawMesh symmetric_part(std::size_t number, Random& random);

}  // namespace shapedex::shapes
