// Geomview's Object File Format, as text. Colours, normals and texture coordinates follow the
// geometry on each line and are passed over.
#include <fmt/core.h>

#include <cmath>

#include "host/mesh/readers.h"
#include "host/mesh/tokenizer.h"

namespace shapedex {

RawMesh read_off(std::string_view bytes) {
  Tokenizer text(bytes);
  text.find_word();
  for (const std::string_view prefix : {"ST", "C", "N"}) text.skip(prefix);
  if (!text.skip("OFF")) text.expected("the keyword OFF");
  text.find_word();
  const std::size_t vertex_count = text.count();
  const std::size_t face_count = text.count();
  text.skip_line();
  if (6 * vertex_count + 2 * face_count > text.bytes_left()) {
    text.fail(fmt::format("the header promises {} vertices and {} faces, more than the file holds",
                          vertex_count, face_count));
  }

  RawMesh mesh;
  mesh.vertices.resize(vertex_count);
  for (Vertex& vertex : mesh.vertices) {
    text.find_word();
    for (double& coordinate : vertex) {
      coordinate = text.number();
      if (!std::isfinite(coordinate)) text.fail("a coordinate is not finite");
    }
    text.skip_line();
  }

  mesh.faces.reserve(face_count);
  std::vector<std::uint32_t> corners;
  for (std::size_t face = 0; face < face_count; ++face) {
    text.find_word();
    corners.clear();
    for (std::uint32_t left = text.count(); left > 0; --left) {
      corners.push_back(text.count());
      if (corners.back() >= vertex_count) {
        text.fail(
            fmt::format("vertex {} is used, but there are only {}", corners.back(), vertex_count));
      }
    }
    mesh.add_polygon(corners);
    text.skip_line();
  }
  return mesh;
}

}  // namespace shapedex
