#include "shapedex/mesh.h"

#include <algorithm>

#include "host/mesh/model_file.h"
#include "shapedex/error.h"

namespace shapedex {

Mesh::Mesh(std::span<const double> vertices, std::span<const std::uint32_t> triangles) {
  if (vertices.size() % 3 != 0 || triangles.size() % 3 != 0) {
    throw UsageError("a mesh needs three coordinates to a vertex and three vertices to a triangle");
  }
  RawMesh raw{std::vector<Vertex>(vertices.size() / 3),
              std::vector<kernels::Face>(triangles.size() / 3)};
  std::ranges::copy(std::as_bytes(vertices),
                    std::as_writable_bytes(std::span(raw.vertices)).data());
  std::ranges::copy(std::as_bytes(triangles), std::as_writable_bytes(std::span(raw.faces)).data());
  prepared_ = std::make_shared<PreparedMesh>(prepare(std::move(raw)));
}

Mesh::Mesh(const std::filesystem::path& file)
    : prepared_(std::make_shared<PreparedMesh>(parse_model(open_lone_model(file)))) {}

const MeshInfo& Mesh::info() const { return prepared_->info; }

}  // namespace shapedex
