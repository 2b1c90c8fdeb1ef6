// Made parts, and ways to move them and to save them.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "tests/mesh/boxes.h"

namespace shapedex::testing {

using Outline = std::vector<std::array<double, 2>>;

/// Closed, on an anticlockwise outline.
inline RawMesh prism_on(const Outline& outline, double height) {
  RawMesh mesh;
  const auto count = static_cast<std::uint32_t>(outline.size());
  for (const double z : {0.0, height}) {
    for (const auto& [x, y] : outline) mesh.vertices.push_back({x, y, z});
  }
  std::vector<std::uint32_t> bottom;
  std::vector<std::uint32_t> top;
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::uint32_t next = (i + 1) % count;
    mesh.add_polygon(std::array{i, next, next + count, i + count});
    bottom.push_back(count - 1 - i);
    top.push_back(count + i);
  }
  mesh.add_polygon(bottom);
  mesh.add_polygon(top);
  return mesh;
}

inline RawMesh l_bracket(double long_leg = 40) {
  return prism_on({{0, 0}, {long_leg, 0}, {long_leg, 2}, {2, 2}, {2, 25}, {0, 25}}, 10);
}

inline RawMesh spur_gear(int teeth, double height) {
  Outline outline;
  for (int i = 0; i < 4 * teeth; ++i) {
    const double angle = std::numbers::pi * i / (2 * teeth);
    const double radius = i % 4 < 2 ? 20 : 17;
    outline.push_back({radius * std::cos(angle), radius * std::sin(angle)});
  }
  return prism_on(outline, height);
}

template <class Transform>
RawMesh moved_by(RawMesh mesh, const Transform& transform) {
  for (Vertex& vertex : mesh.vertices)
    Eigen::Vector3d::Map(vertex.data()) = transform * Eigen::Vector3d(vertex.data());
  return mesh;
}

inline RawMesh shifted_by(RawMesh mesh, double x, double y = 0, double z = 0) {
  return moved_by(std::move(mesh), Eigen::Translation3d(x, y, z));
}

inline RawMesh turned_somehow(RawMesh mesh, std::mt19937& random) {
  std::normal_distribution<double> normal;
  const std::array numbers{normal(random), normal(random), normal(random), normal(random)};
  return moved_by(std::move(mesh), Eigen::Quaterniond(numbers.data()).normalized());
}

inline RawMesh inside_out(RawMesh mesh) {
  for (kernels::Face& face : mesh.faces) std::swap(face.b, face.c);
  return mesh;
}

inline RawMesh reordered(RawMesh mesh, std::mt19937& random) {
  std::shuffle(mesh.faces.begin(), mesh.faces.end(), random);
  for (kernels::Face& face : mesh.faces) {
    if (random() % 2 == 0) face = {face.b, face.c, face.a};
  }
  return mesh;
}

inline std::string as_binary_stl(const RawMesh& mesh) {
  std::string bytes(80, '\0');
  const auto append = [&](auto value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  append(static_cast<std::uint32_t>(mesh.faces.size()));
  for (const kernels::Face& face : mesh.faces) {
    bytes.append(12, '\0');
    for (const std::uint32_t corner : {face.a, face.b, face.c}) {
      for (const double value : mesh.vertices[corner]) append(static_cast<float>(value));
    }
    bytes.append(2, '\0');
  }
  return bytes;
}

}  // namespace shapedex::testing
