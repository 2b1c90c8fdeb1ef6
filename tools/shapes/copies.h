// Copies of a mesh in disguise, whose true transform is known.
#pragma once

#include "host/align/similarity.h"
#include "tools/shapes/solids.h"

namespace shapedex::shapes {

/// Any rotation, a scale from 0.1 to 10, and a shift of up to ten times `size` after scaling.
align::Similarity random_similarity(Random& random, double size, bool mirror);

/// Transforms the mesh, splits each face in four, and shuffles vertices and faces.
RawMesh transformed_and_shuffled(const RawMesh& mesh, const align::Similarity& transform,
                                 Random& random);

}  // namespace shapedex::shapes
