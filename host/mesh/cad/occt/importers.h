// What only the CAD worker links: everything that calls Open CASCADE. Its translators keep their
// settings and the current unit in globals, so a worker has one thread and files run side by side.
#pragma once

#include <TopoDS_Shape.hxx>
#include <Transfer_TransientProcess.hxx>
#include <string>
#include <string_view>

#include "host/mesh/raw_mesh.h"

namespace shapedex::occt {

/// A `step::BodyMesher`.
RawMesh mesh_step_body(const std::string& text);

RawMesh read_iges(std::string_view bytes);

/// The triangles of one solid, or of loose faces, which are first sewn together. Throws a DataError
/// if a face that has an area gives none.
RawMesh mesh_body(TopoDS_Shape shape);

/// Throws a DataError unless `failed` is 0.
void require_all_faces(int failed, int all);

}  // namespace shapedex::occt
