#pragma once

#include "host/mesh/raw_mesh.h"
#include "shapedex/mesh.h"

namespace shapedex::shapes {

/// For the public API.
inline Mesh mesh_of(const RawMesh& raw) {
  return {{raw.vertices[0].data(), 3 * raw.vertices.size()},
          {&raw.faces[0].a, 3 * raw.faces.size()}};
}

}  // namespace shapedex::shapes
