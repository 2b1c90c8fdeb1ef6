#pragma once

#include <functional>
#include <string>

#include "host/mesh/model_file.h"
#include "host/mesh/raw_mesh.h"

namespace shapedex::step {

/// Replaces a gzipped or zipped STEP file, as a .stpz is, by its text. Leaves other bytes alone.
void unpack(std::string& bytes);

/// Meshes a file that `Exchange::extract` made, in millimetres.
using BodyMesher = std::function<RawMesh(const std::string& text)>;

/// Calls `mesh_body` once for each distinct body of exact geometry. Throws a DataError.
RawMesh read(const ModelFile& file, const BodyMesher& mesh_body);

}  // namespace shapedex::step
