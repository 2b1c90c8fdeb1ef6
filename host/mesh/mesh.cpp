#include "shapedex/mesh.h"

#include "host/mesh/model_file.h"
#include "shapedex/error.h"

namespace shapedex {

Mesh::Mesh(std::span<const double> vertices, std::span<const std::uint32_t> triangles) {
  if (vertices.size() % 3 != 0 || triangles.size() % 3 != 0) {
    throw UsageError("a mesh needs three coordinates to a vertex and three vertices to a triangle");
  }
  RawMesh raw;
  raw.vertices.reserve(vertices.size() / 3);
  raw.faces.reserve(triangles.size() / 3);
  for (std::size_t i = 0; i < vertices.size(); i += 3) {
    raw.vertices.push_back({vertices[i], vertices[i + 1], vertices[i + 2]});
  }
  for (std::size_t i = 0; i < triangles.size(); i += 3) {
    raw.faces.push_back({triangles[i], triangles[i + 1], triangles[i + 2]});
  }
  prepared_ = std::make_shared<PreparedMesh>(prepare(std::move(raw)));
}

Mesh::Mesh(const std::filesystem::path& file)
    : prepared_(std::make_shared<PreparedMesh>(parse_model(open_lone_model(file)))) {}

const MeshInfo& Mesh::info() const { return prepared_->info; }

}  // namespace shapedex
