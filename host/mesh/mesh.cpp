#include "shapedex/mesh.h"

#include <algorithm>

#include "host/mesh/parts.h"
#include "host/mesh/size.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

template <class Triple, class Number>
std::vector<Triple> triples_of(std::span<const Number> numbers) {
  std::vector<Triple> triples(numbers.size() / 3);
  std::ranges::copy(std::as_bytes(numbers), std::as_writable_bytes(std::span(triples)).data());
  return triples;
}

}  // namespace

Mesh::Mesh(std::span<const double> vertices, std::span<const std::uint32_t> triangles) {
  if (vertices.size() % 3 != 0 || triangles.size() % 3 != 0) {
    throw UsageError("a mesh needs three coordinates to a vertex and three vertices to a triangle");
  }
  RawMesh raw{triples_of<Vertex>(vertices), triples_of<kernels::Face>(triangles)};
  if (raw.faces.empty()) refuse_faceless(!raw.vertices.empty());
  prepared_ = std::make_shared<PreparedMesh>(prepare(std::move(raw)));
}

Mesh::Mesh(const std::filesystem::path& file) : Mesh(parse_model(open_lone_model(file))) {}

Mesh::Mesh(PreparedMesh&& prepared)
    : prepared_(std::make_shared<PreparedMesh>(std::move(prepared))) {}

Mesh Mesh::from_points(std::span<const double> points) {
  if (points.size() % 3 != 0) throw UsageError("a point cloud needs three coordinates to a point");
  return Mesh(prepare({triples_of<Vertex>(points), {}}));
}

const MeshInfo& Mesh::info() const { return prepared_->info; }

Size Mesh::size() const { return size_of(*prepared_); }

std::vector<Part> read_parts(const std::filesystem::path& file) {
  ParsedModel model = parse_with_parts(open_lone_model(file));
  std::vector<Part> parts;
  for (PreparedPart& part : model.parts)
    parts.push_back({std::move(part.label), part.count, part.centre, Mesh(std::move(part.mesh))});
  return parts;
}

}  // namespace shapedex
