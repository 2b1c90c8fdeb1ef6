// STEP and IGES as the library sees them: a worker program meshes each file, and takes so long
// over it that the result is kept for the rest of the process.
#pragma once

#include <cstdint>

#include "host/mesh/model_file.h"
#include "host/mesh/raw_mesh.h"

namespace shapedex {

/// Safe to call from many threads. Those that bring the same file wait for the first.
RawMesh import_cad(ModelFile& file);

/// From now on this process keeps no mesh, so that nothing of a file reaches the disk.
void keep_no_cad_meshes();

/// How many times this process has had a file meshed.
std::uint64_t cad_files_meshed();

/// Only the latest meshes are kept, unless one of these exists. It is for work that comes back to
/// the files of a whole collection.
class KeepCadMeshes {
 public:
  KeepCadMeshes();
  KeepCadMeshes(const KeepCadMeshes&) = delete;
  ~KeepCadMeshes();
};

}  // namespace shapedex
