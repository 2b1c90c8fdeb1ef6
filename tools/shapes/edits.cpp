#include "tools/shapes/edits.h"

#include <Eigen/Geometry>
#include <map>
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

Eigen::AlignedBox3d bounds_of(const RawMesh& mesh) {
  Eigen::AlignedBox3d bounds;
  for (const Vertex& vertex : mesh.vertices) bounds.extend(Eigen::Vector3d(vertex.data()));
  return bounds;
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

RawMesh scaled(RawMesh mesh, double factor) {
  return mapped(std::move(mesh), [&](const Vertex& p) {
    return Vertex{factor * p[0], factor * p[1], factor * p[2]};
  });
}

RawMesh mirrored(RawMesh mesh) {
  return mapped(std::move(mesh), [](const Vertex& p) { return Vertex{p[1], p[0], p[2]}; });
}

RawMesh quartered(const RawMesh& mesh) {
  RawMesh result;
  result.vertices = mesh.vertices;
  const auto midpoint = [&](std::uint32_t i, std::uint32_t j) {
    const Vertex& p = mesh.vertices[i];
    const Vertex& q = mesh.vertices[j];
    result.vertices.push_back({(p[0] + q[0]) / 2, (p[1] + q[1]) / 2, (p[2] + q[2]) / 2});
    return static_cast<std::uint32_t>(result.vertices.size() - 1);
  };
  for (const auto [a, b, c] : mesh.faces) {
    const auto [ab, bc, ca] = std::array{midpoint(a, b), midpoint(b, c), midpoint(c, a)};
    result.faces.insert(result.faces.end(), {{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}});
  }
  return result;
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

RawMesh noisy(RawMesh mesh, double deviation, Random& random) {
  const double reach = deviation * bounds_of(mesh).diagonal().norm();
  std::map<Vertex, Vertex> moved;
  for (Vertex& vertex : mesh.vertices) {
    const auto [entry, is_new] = moved.try_emplace(vertex, vertex);
    // Three uniform terms of this reach add up to a variance of its square.
    for (int i = 0; is_new && i < 9; ++i) entry->second[i % 3] += random.between(-reach, reach);
    vertex = entry->second;
  }
  return mesh;
}

RawMesh stretched_and_bent(RawMesh mesh, Random& random) {
  const Eigen::AlignedBox3d bounds = bounds_of(mesh);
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
