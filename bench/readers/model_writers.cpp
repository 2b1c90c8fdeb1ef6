#include "bench/readers/model_writers.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <random>

namespace shapedex::bench {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

template <class T>
void append(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void append_line(std::string& text, std::string_view prefix, const std::array<float, 3>& vertex) {
  fmt::format_to(std::back_inserter(text), "{}{:.6f} {:.6f} {:.6f}\n", prefix, vertex[0], vertex[1],
                 vertex[2]);
}

std::string lines(const Surface& surface, std::string_view vertex_prefix,
                  std::string_view face_prefix, std::uint32_t first) {
  std::string text;
  for (const auto& vertex : surface.vertices) append_line(text, vertex_prefix, vertex);
  for (const auto& [a, b, c] : surface.faces) {
    text += fmt::format("{} {} {} {}\n", face_prefix, a + first, b + first, c + first);
  }
  return text;
}

std::string ply_header(const Surface& surface, std::string_view format) {
  return fmt::format(
      "ply\nformat {} 1.0\nelement vertex {}\nproperty float x\nproperty float y\n"
      "property float z\nelement face {}\nproperty list uchar int vertex_indices\nend_header\n",
      format, surface.vertices.size(), surface.faces.size());
}

std::string glb_with_image(const Surface& surface, std::uint32_t image_bytes) {
  std::string data(image_bytes, 'x');
  for (const auto& vertex : surface.vertices) append(data, vertex);
  const std::size_t indices = data.size();
  for (const auto& face : surface.faces) append(data, face);
  std::string json = fmt::format(
      R"({{"asset":{{"version":"2.0"}},"scene":0,"scenes":[{{"nodes":[0]}}],"nodes":[{{"mesh":0}}],
"meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}},"indices":1,"material":0}}]}}],
"materials":[{{"emissiveTexture":{{"index":0}}}}],"textures":[{{"source":0}}],
"images":[{{"bufferView":2,"mimeType":"image/png"}}],"buffers":[{{"byteLength":{0}}}],
"accessors":[{{"bufferView":0,"componentType":5126,"type":"VEC3","count":{1}}},
{{"bufferView":1,"componentType":5125,"type":"SCALAR","count":{2}}}],
"bufferViews":[{{"buffer":0,"byteOffset":{3},"byteLength":{4}}},
{{"buffer":0,"byteOffset":{5},"byteLength":{6}}},{{"buffer":0,"byteLength":{3}}}]}})",
      data.size(), surface.vertices.size(), 3 * surface.faces.size(), image_bytes,
      indices - image_bytes, indices, data.size() - indices);
  json.append(-json.size() % 4, ' ');
  std::string bytes = "glTF";
  append<std::uint32_t>(bytes, 2);
  append<std::uint32_t>(bytes, 28 + json.size() + data.size());
  append<std::uint32_t>(bytes, json.size());
  bytes += "JSON" + json;
  append<std::uint32_t>(bytes, data.size());
  return bytes + "BIN" + '\0' + data;
}

}  // namespace

Surface torus(std::size_t triangles) {
  const auto side = static_cast<std::uint32_t>(std::sqrt(triangles / 2));
  const auto at = [&](std::uint32_t i, std::uint32_t j) { return i % side * side + j % side; };
  Surface surface;
  for (std::uint32_t i = 0; i < side; ++i) {
    for (std::uint32_t j = 0; j < side; ++j) {
      const double u = kTurn * i / side;
      const double v = kTurn * j / side;
      const double tube = 4 + std::sin(7 * u) * std::cos(5 * v);
      const double ring = 12 + tube * std::cos(v);
      surface.vertices.push_back({static_cast<float>(ring * std::cos(u)),
                                  static_cast<float>(ring * std::sin(u)),
                                  static_cast<float>(tube * std::sin(v))});
      surface.faces.push_back({at(i, j), at(i + 1, j), at(i + 1, j + 1)});
      surface.faces.push_back({at(i, j), at(i + 1, j + 1), at(i, j + 1)});
    }
  }
  return surface;
}

std::string off(const Surface& surface) {
  return fmt::format("OFF\n{} {} 0\n", surface.vertices.size(), surface.faces.size()) +
         lines(surface, "", "3", 0);
}

std::string obj(const Surface& surface) { return lines(surface, "v ", "f", 1); }

std::string textured_obj(const Surface& surface) {
  std::string text;
  for (const std::string_view prefix : {"v ", "vt ", "vn "}) {
    for (const auto& vertex : surface.vertices) append_line(text, prefix, vertex);
  }
  for (const auto& [a, b, c] : surface.faces) {
    text += fmt::format("f {0}/{0}/{0} {1}/{1}/{1} {2}/{2}/{2}\n", a + 1, b + 1, c + 1);
  }
  return text;
}

std::string text_stl(const Surface& surface) {
  std::string text = "solid torus\n";
  for (const auto& face : surface.faces) {
    append_line(text, "  facet normal ", {0, 0, 1});
    text += "    outer loop\n";
    for (const auto corner : face) append_line(text, "      vertex ", surface.vertices[corner]);
    text += "    endloop\n  endfacet\n";
  }
  return text + "endsolid torus\n";
}

std::string binary_stl(const Surface& surface) {
  std::string bytes(80, ' ');
  append<std::uint32_t>(bytes, surface.faces.size());
  for (const auto& face : surface.faces) {
    append(bytes, std::array<float, 3>{0, 0, 1});
    for (const auto corner : face) append(bytes, surface.vertices[corner]);
    append<std::uint16_t>(bytes, 0);
  }
  return bytes;
}

std::string text_ply(const Surface& surface) {
  return ply_header(surface, "ascii") + lines(surface, "", "3", 0);
}

std::string binary_ply(const Surface& surface) {
  std::string bytes = ply_header(surface, "binary_little_endian");
  for (const auto& vertex : surface.vertices) append(bytes, vertex);
  for (const auto& face : surface.faces) append(bytes += '\3', face);
  return bytes;
}

std::string glb(const Surface& surface) { return glb_with_image(surface, 4); }

std::string textured_glb(const Surface& surface) { return glb_with_image(surface, 50'000'000); }

std::string star_off(const Surface& surface) {
  const std::size_t corners = surface.faces.size() + 2;
  std::mt19937 random(1);
  std::uniform_real_distribution<double> radii(0.1, 1);
  std::string text = fmt::format("OFF\n{} 1 0\n", corners);
  for (std::size_t i = 0; i < corners; ++i) {
    const double radius = radii(random);
    const double angle = kTurn * i / corners;
    text += fmt::format("{} {} 0\n", radius * std::cos(angle), radius * std::sin(angle));
  }
  text += std::to_string(corners);
  for (std::size_t i = 0; i < corners; ++i) text += fmt::format(" {}", i);
  return text + '\n';
}

}  // namespace shapedex::bench
