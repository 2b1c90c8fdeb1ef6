// Points on a surface, by area (Osada et al. 2002). All back ends share them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/mesh_view.h"

namespace shapedex::kernels::contexts {

/// Lays the faces end to end, cuts their area into `count` equal parts and takes one point from
/// each, in that order. The same seed gives the same points with every standard library.
/// `faces`, if given, gets each point's face.
std::vector<Point> sample_by_area(const MeshView& mesh, std::size_t count, std::uint64_t seed,
                                  std::vector<Face>* faces = nullptr);

}  // namespace shapedex::kernels::contexts
