// Pose normalisation by continuous PCA (Akgül et al. 2009, section 4.2.1). Back ends only add up
// the sums below; every choice made from them is made here, so that they all choose alike.
#pragma once

#include <array>

#include "kernels/mesh_view.h"

namespace shapedex::kernels {

/// Surface integrals of 1; x, y, z; xx, xy, xz, yy, yz, zz.
using Moments = std::array<double, 10>;

/// Surface integrals of the radius and of x|x|, y|y|, z|z|, about the principal axes.
using Extents = std::array<double, 4>;

/// Takes a point p of the mesh to `axes * (p - centre) / radius`.
struct Pose {
  std::array<double, 3> centre{};
  std::array<double, 9> axes{};  ///< One unit axis to a row, by falling variance.
  double radius = 1;             ///< Mean distance of the surface from the centre.
  double area = 1;
};

/// The centre and the axes up to sign, at the mesh's own scale.
Pose principal_pose(const Moments& moments);

/// Adds scale and signs to a principal pose, from the extents measured in it.
Pose signed_pose(Pose principal, const Extents& extents);

/// The height over a tangent plane that rounding explains.
double height_noise(const MeshView& mesh, const Pose& pose);

/// Adds the sums over one more part of a mesh.
template <class Sums>
void accumulate(Sums& total, const Sums& part) {
  for (std::size_t i = 0; i < total.size(); ++i) total[i] += part[i];
}

}  // namespace shapedex::kernels
