// What only the worker program links: third-party importers, and the repairs that Assimp needs.
#pragma once

#include <string>
#include <string_view>

#include "host/mesh/gltf/codecs.h"
#include "host/mesh/model_file.h"
#include "host/mesh/raw_mesh.h"

struct aiScene;

namespace shapedex {

RawMesh read_with_assimp(ModelFile& file);

gltf::DracoMesh decode_draco(std::string_view bytes);
std::string decode_meshopt(const gltf::MeshoptStream& stream);
/// A .drc file.
RawMesh read_draco(std::string_view bytes);

/// The surface of what Assimp made of the file `name`, in the file's own axes.
RawMesh flatten_assimp_scene(const aiScene& source, std::string_view name);

/// Repairs `bytes`, or throws a DataError for what Assimp would misread. Returns the metres in a
/// unit of what Assimp will give, as far as the text says, or 0.
double repair_for_assimp(std::string_view name, std::string& bytes);

/// Whether a warning from Assimp means that it has left out some of the shape.
bool warns_of_lost_shape(std::string_view warning);

}  // namespace shapedex
