// Changes to a mesh. All but the last leave its shape as it was.
#pragma once

#include "tools/shapes/solids.h"

namespace shapedex::shapes {

RawMesh mapped(RawMesh mesh, const std::function<Vertex(const Vertex&)>& map);
RawMesh rotated(RawMesh mesh, Random& random);
/// Shuffles vertices and faces, and starts each face at any corner.
RawMesh reordered(const RawMesh& mesh, Random& random);
/// Gives each face vertices of its own.
RawMesh unwelded(const RawMesh& mesh);
/// Flips about half of the faces.
RawMesh rewound(RawMesh mesh, Random& random);
RawMesh as_float32(RawMesh mesh);

/// Scales each axis by 0.7 to 1.4, and bends the mesh by up to a quarter of its radius.
RawMesh stretched_and_bent(RawMesh mesh, Random& random);

}  // namespace shapedex::shapes
