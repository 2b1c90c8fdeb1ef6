#pragma once

#include <string_view>

#include "host/mesh/raw_mesh.h"

struct aiScene;

namespace shapedex {

/// The surface of what Assimp made of the file `name`, in the file's own axes.
RawMesh flatten_assimp_scene(const aiScene& source, std::string_view name);

}  // namespace shapedex
