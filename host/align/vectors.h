// The kernels' small vectors, which the inner loops use, and how a mesh's vertices become them.
#pragma once

#include "kernels/math/scalar.h"
#include "kernels/mesh_view.h"

namespace shapedex::align {

using Vec3 = kernels::math::Vec3<double>;
using Vec3f = kernels::math::Vec3<float>;
using Triangle = kernels::math::Triangle<double>;

template <class Vec = Vec3>
Vec vertex_of(const kernels::MeshView& mesh, std::uint32_t vertex) {
  const auto [x, y, z] = mesh.vertices[vertex];
  return {x, y, z};
}

}  // namespace shapedex::align
