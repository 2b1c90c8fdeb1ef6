// Changes to a mesh. All but the last two leave its shape as it was.
#pragma once

#include "tools/shapes/solids.h"

namespace shapedex::shapes {

RawMesh mapped(RawMesh mesh, const std::function<Vertex(const Vertex&)>& map);
RawMesh rotated(RawMesh mesh, Random& random);
RawMesh scaled(RawMesh mesh, double factor);
RawMesh mirrored(RawMesh mesh);
/// Splits each face in four.
RawMesh quartered(const RawMesh& mesh);
/// Shuffles vertices and faces, and starts each face at any corner.
RawMesh reordered(const RawMesh& mesh, Random& random);
/// Gives each face vertices of its own.
RawMesh unwelded(const RawMesh& mesh);
/// Flips about half of the faces.
RawMesh rewound(RawMesh mesh, Random& random);
RawMesh as_float32(RawMesh mesh);

/// Moves each coordinate by about a normal deviate of this share of the bounding box's diagonal.
/// Vertices in one place stay together.
RawMesh noisy(RawMesh mesh, double deviation, Random& random);
/// Scales each axis by 0.7 to 1.4, and bends the mesh by up to a quarter of its radius.
RawMesh stretched_and_bent(RawMesh mesh, Random& random);

}  // namespace shapedex::shapes
