// The third-party code that only the worker program links.
#pragma once

#include "host/mesh/gltf/codecs.h"
#include "host/mesh/model_file.h"

namespace shapedex {

RawMesh read_with_assimp(ModelFile& file);

gltf::DracoMesh decode_draco(std::string_view bytes);
std::string decode_meshopt(const gltf::MeshoptStream& stream);
/// A .drc file.
RawMesh read_draco(std::string_view bytes);

}  // namespace shapedex
