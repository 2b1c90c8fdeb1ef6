#include "tools/shapes/edits.h"

#include <Eigen/Geometry>
#include <numeric>

namespace shapedex::shapes {
namespace {

using kernels::Face;

std::vector<std::uint32_t> shuffled(std::size_t count, Random& random) {
  std::vector<std::uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (; count > 1; --count) std::swap(order[count - 1], order[random.below(count)]);
  return order;
}

Eigen::Matrix3d random_rotation(Random& random) {
  Eigen::Vector4d inside_ball;
  do {
    for (double& component : inside_ball) component = random.between(-1, 1);
  } while (inside_ball.norm() > 1);
  return Eigen::Quaterniond(inside_ball.normalized()).toRotationMatrix();
}

}  // namespace

RawMesh mapped(RawMesh mesh, const std::function<Vertex(const Vertex&)>& map) {
  for (Vertex& vertex : mesh.vertices) vertex = map(vertex);
  return mesh;
}

RawMesh rotated(RawMesh mesh, Random& random) {
  const Eigen::Matrix3d rotation = random_rotation(random);
  for (Vertex& vertex : mesh.vertices)
    Eigen::Vector3d::Map(vertex.data()) = rotation * Eigen::Vector3d(vertex.data());
  return mesh;
}

RawMesh reordered(const RawMesh& mesh, Random& random) {
  RawMesh result;
  const std::vector<std::uint32_t> number = shuffled(mesh.vertices.size(), random);
  result.vertices.resize(number.size());
  for (std::size_t i = 0; i < number.size(); ++i) result.vertices[number[i]] = mesh.vertices[i];
  for (const std::uint32_t i : shuffled(mesh.faces.size(), random)) {
    const std::array corners{number[mesh.faces[i].a], number[mesh.faces[i].b],
                             number[mesh.faces[i].c]};
    const std::size_t first = random.below(3);
    result.faces.push_back({corners[first], corners[(first + 1) % 3], corners[(first + 2) % 3]});
  }
  return result;
}

RawMesh unwelded(const RawMesh& mesh) {
  RawMesh result;
  for (const auto [a, b, c] : mesh.faces) {
    const auto first = static_cast<std::uint32_t>(result.vertices.size());
    result.vertices.insert(result.vertices.end(),
                           {mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]});
    result.faces.push_back({first, first + 1, first + 2});
  }
  return result;
}

RawMesh rewound(RawMesh mesh, Random& random) {
  for (Face& face : mesh.faces) {
    if (random.below(2) == 0) std::swap(face.a, face.b);
  }
  return mesh;
}

RawMesh as_float32(RawMesh mesh) {
  for (Vertex& vertex : mesh.vertices) {
    for (double& coordinate : vertex) {
      const volatile auto narrow = static_cast<float>(coordinate);  // Keeps the round trip in.
      coordinate = narrow;
    }
  }
  return mesh;
}

RawMesh stretched_and_bent(RawMesh mesh, Random& random) {
  Eigen::AlignedBox3d bounds;
  for (const Vertex& vertex : mesh.vertices) bounds.extend(Eigen::Vector3d(vertex.data()));
  Eigen::Vector3d stretch;
  for (double& factor : stretch) factor = std::exp2(random.between(-0.5, 0.5));
  const Eigen::Matrix3d axes = random_rotation(random);
  const double bend = random.between(0, 0.5) / bounds.diagonal().norm();
  for (Vertex& vertex : mesh.vertices) {
    const Eigen::Vector3d p =
        (Eigen::Vector3d(vertex.data()) - bounds.center()).cwiseProduct(stretch);
    const double along = p.dot(axes.col(0));
    Eigen::Vector3d::Map(vertex.data()) = p + bend * along * along * axes.col(1);
  }
  return mesh;
}

}  // namespace shapedex::shapes
