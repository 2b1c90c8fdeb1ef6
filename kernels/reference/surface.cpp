#include "kernels/math/scalar.h"
#include "kernels/reference/reference.h"

namespace shapedex::kernels::reference {
namespace {

using Frame = math::Frame<double>;

math::Triangle<double> triangle(const MeshView& mesh, Face face) {
  return math::triangle_at<double>(mesh.vertices.data(), face);
}

}  // namespace

Pose pose_of(const MeshView& mesh) {
  Moments moments{};
  for (const Face face : mesh.faces) add_moments(triangle(mesh, face), moments.data());
  const Pose principal = principal_pose(moments);
  const Frame frame = math::frame_of<double>(principal);
  Extents extents{};
  for (const Face face : mesh.faces) add_extents(frame, triangle(mesh, face), extents.data());
  return signed_pose(principal, extents);
}

std::vector<double> shape_indices(const MeshView& mesh, const Pose& pose) {
  const Frame frame = math::frame_of<double>(pose);
  std::vector<math::FanNormal<double>> normals(mesh.vertices.size());
  for (const Face face : mesh.faces) {
    const auto term = fan_normal_term(frame, triangle(mesh, face));
    for (const auto vertex : {face.a, face.b, face.c}) normals[vertex] = normals[vertex] + term;
  }
  std::vector<math::FanTensor<double>> tensors(mesh.vertices.size());
  for (const auto& [a, b, c] : mesh.faces) {
    for (const Face turned : {Face{a, b, c}, Face{b, c, a}, Face{c, a, b}}) {
      const auto corner = triangle(mesh, turned);
      tensors[turned.a] = tensors[turned.a] + fan_tensor_term(normals[turned.a].sum, corner,
                                                              length(area_normal(corner)));
    }
  }
  const double noise = height_noise(mesh, pose);
  std::vector<double> result(mesh.vertices.size());
  for (std::size_t i = 0; i < result.size(); ++i) {
    result[i] = shape_index(normals[i], tensors[i], noise);
  }
  return result;
}

Surface surface(const MeshView& mesh) {
  Surface result{pose_of(mesh), {}};
  const Frame frame = math::frame_of<double>(result.pose);
  const std::vector<double> shape = shape_indices(mesh, result.pose);
  for (const Face face : mesh.faces) {
    const auto source =
        triangle_source(frame, triangle(mesh, face), shape[face.a] + shape[face.b] + shape[face.c]);
    for (int column = 0; column < kTriangleColumns; ++column) {
      std::vector<float>& values = result.sources.columns[column];
      values.push_back(static_cast<float>(source.columns[column]));
      if (source.flipped_weight > 0) {
        values.push_back(static_cast<float>(
            math::flipped_column(column, source.columns[column], source.flipped_weight)));
      }
    }
  }
  return result;
}

}  // namespace shapedex::kernels::reference
