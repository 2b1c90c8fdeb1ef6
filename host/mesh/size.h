#pragma once

#include "host/mesh/prepare.h"

namespace shapedex {

/// Takes time in proportion to the mesh. Turning the mesh does not change the result, except that
/// the box never has more volume than the one in the file's axes.
Size size_of(const PreparedMesh& mesh);

}  // namespace shapedex
