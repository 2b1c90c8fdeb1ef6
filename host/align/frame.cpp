#include "host/align/frame.h"

#include "kernels/math/scalar.h"
#include "kernels/pose.h"

namespace shapedex::align {

Frame principal_frame(const PreparedMesh& mesh) {
  kernels::Moments moments{};
  for (const kernels::Face face : mesh.faces)
    add_moments(kernels::math::triangle_at<double>(mesh.vertices.data(), face), moments.data());
  const kernels::Pose pose = kernels::principal_pose(moments);
  const Vector centre(pose.centre.data());
  const Matrix axes = Matrix(pose.axes.data()).transpose();

  const auto& [area, x, y, z, xx, xy, xz, yy, yz, zz] = moments;
  const Matrix second{{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}};
  const Matrix covariance = second / area - centre * centre.transpose();
  return {Vector(mesh.origin.data()) + mesh.unit * centre, axes,
          mesh.unit * mesh.unit * (axes * covariance * axes.transpose()).diagonal().cwiseMax(0)};
}

}  // namespace shapedex::align
