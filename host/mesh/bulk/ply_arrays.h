// The fast path for binary PLY, where all records of an element have one length.
#pragma once

#include "host/mesh/bulk/binary_reader.h"
#include "host/mesh/bulk/ply_header.h"

namespace shapedex::ply {

/// These fill an empty vector and move `data` on. They do neither, and return false, unless the
/// records are all there and little-endian, and are x, y and z as floats or doubles, or triangles
/// of existing `vertices`. Other properties may go with those, but no other lists.
bool read_usual_records(BinaryReader& data, const Element& element, std::size_t vertices,
                        std::vector<Vertex>& items);
bool read_usual_records(BinaryReader& data, const Element& element, std::size_t vertices,
                        std::vector<kernels::Face>& items);

}  // namespace shapedex::ply
