#pragma once

#include <string_view>

#include "host/mesh/model_file.h"
#include "host/mesh/raw_mesh.h"

namespace shapedex {

RawMesh read_off(std::string_view bytes);
RawMesh read_stl(std::string_view bytes);
RawMesh read_obj(std::string_view bytes);
RawMesh read_ply(std::string_view bytes);
RawMesh read_with_assimp(const ModelFile& file);

}  // namespace shapedex
