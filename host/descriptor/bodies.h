// A mesh whose bodies lie far apart would shrink to a few pixels, or fall between the rows. It is
// described by a stand-in, which is made here so that every back end gets the same one.
#pragma once

#include <optional>

#include "host/mesh/prepare.h"
#include "kernels/pose.h"

namespace shapedex {

/// False for most meshes that `drawn_together` would leave alone, at a fraction of its cost.
bool may_be_scattered(const kernels::MeshView& mesh, const kernels::Pose& pose);

struct StandIn {
  PreparedMesh mesh;  ///< Its origin and unit lead back to the given mesh's coordinates.
  bool has_moved_bodies = false;
};

/// The mesh less its distant specks, and with bodies that lie many lengths apart moved towards each
/// other. None for a mesh that has neither.
std::optional<StandIn> drawn_together(const kernels::MeshView& mesh);

/// Small beads on a surface that is too thin to mark any pixel.
PreparedMesh as_beads(const kernels::MeshView& mesh);

/// True of every mesh that either of these would stand in for.
bool may_need_stand_in(const kernels::MeshView& mesh);

}  // namespace shapedex
