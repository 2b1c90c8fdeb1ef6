// From where a mesh is best looked at.
#pragma once

#include <array>

#include "host/mesh/prepare.h"

namespace shapedex {

/// Rows are the picture's right, its up, and the direction towards the viewer.
using Rotation = std::array<float, 9>;

/// Stands the mesh on what is likely its base, with its front to the viewer.
Rotation upright_axes(const PreparedMesh& mesh);

/// Looks at the upright mesh from above a corner.
Rotation natural_view(const PreparedMesh& mesh);

/// The view of a copy that shows it like its original. `onto_original` may scale and mirror. A
/// mirror image stays one.
Rotation view_of_copy(const Rotation& original,
                      const std::array<std::array<double, 4>, 4>& onto_original);

}  // namespace shapedex
