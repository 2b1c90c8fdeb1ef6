// What slicers make of the volumes of an object, in 3MF and AMF alike.
#pragma once

#include <string_view>
#include <vector>

#include "host/mesh/scenes/scene.h"

namespace shapedex {

enum class Role {
  kSolid,
  kNegative,
  kIgnored  ///< Modifiers, supports, blockers and the like: they steer the printing.
};

/// For PrusaSlicer's names and for Bambu Studio's, which OrcaSlicer uses in both forms of 3MF.
Role role_named(std::string_view name);

/// A run of an object's triangles.
struct Volume {
  std::size_t first = 0;
  std::size_t end = 0;
  Role role = Role::kSolid;
};

/// Triangles in no volume are solid. A negative volume cuts the solid ones before it, or all if
/// there are none before it. Throws a DataError if volumes overlap or pass the last triangle.
void place_volumes(Scene& scene, Scene::Node object, RawMesh mesh, std::vector<Volume> volumes);

}  // namespace shapedex
