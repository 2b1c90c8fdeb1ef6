#include "host/duplicates/coloured_mesh.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/io/hash.h"
#include "host/io/json_text.h"
#include "host/io/marked_file.h"
#include "host/mesh/formats.h"
#include "host/runtime/call.h"

namespace shapedex {
namespace duplicates {

Colour colour_of_gap(double gap, double largest) {
  if (gap == 0) return {200, 205, 212};
  const auto [pale, deep] = gap > 0 ? std::pair(Colour{110, 190, 255}, Colour{10, 50, 190})
                                    : std::pair(Colour{255, 195, 90}, Colour{200, 40, 10});
  Colour mixed{};
  for (int i = 0; i < 3; ++i)
    mixed[i] = std::lround(std::lerp(pale[i], deep[i], std::min(1.0, std::abs(gap) / largest)));
  return mixed;
}

void ColouredMesh::add(const Diff& diff, const DiffSurface& surface, bool changed) {
  constexpr std::uint32_t kNone = UINT32_MAX;
  std::vector<std::uint32_t> numbers(surface.vertices.size(), kNone);
  for (std::array<std::uint32_t, 3> triangle : surface.triangles) {
    if ((surface.gaps[triangle[0]] != 0) != changed) continue;
    for (std::uint32_t& corner : triangle) {
      if (numbers[corner] == kNone) {
        numbers[corner] = vertices.size();
        vertices.push_back(surface.vertices[corner]);
        colours.push_back(colour_of_gap(surface.gaps[corner], colour_range(diff)));
      }
      corner = numbers[corner];
    }
    triangles.push_back(triangle);
  }
}

std::vector<std::array<float, 3>> ColouredMesh::narrowed(const std::array<double, 3>& origin,
                                                         double scale) const {
  std::vector<std::array<float, 3>> points(vertices.size());
  for (std::size_t i = 0; i < 3 * points.size(); ++i)
    points[i / 3][i % 3] = static_cast<float>(scale * (vertices[i / 3][i % 3] - origin[i % 3]));
  return points;
}

}  // namespace duplicates

namespace {

using duplicates::ColouredMesh;

constexpr MarkPlace kPlyMark{"ply\nformat binary_little_endian 1.0\ncomment ", ""};
constexpr const char* kWhat = "a file of `diff`";

void write_ply(const ColouredMesh& mesh, const fs::path& file) {
  MarkedFile out(file, kPlyMark);
  out.write(
      fmt::format("element vertex {}\nproperty double x\nproperty double y\nproperty double z\n"
                  "property uchar red\nproperty uchar green\nproperty uchar blue\n"
                  "element face {}\nproperty list uchar uint vertex_indices\nend_header\n",
                  mesh.vertices.size(), mesh.triangles.size()));
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
    out.write(bytes_of(mesh.vertices[i]));
    out.write(bytes_of(mesh.colours[i]));
  }
  for (const auto& triangle : mesh.triangles) {
    out.write("\3");
    out.write(bytes_of(triangle));
  }
  out.commit();
}

// The mark is the start of the JSON, behind a header that gives the lengths.
constexpr std::size_t kGlbHeaderBytes = 20;
constexpr std::string_view kBeforeGlbMark = R"({"asset":{"version":"2.0","generator":")";
constexpr std::string_view kAfterGlbMark = R"("},)";

// glTF has metres, and colours that are linear in light.
void write_glb(const ColouredMesh& mesh, double metres, const fs::path& file) {
  const std::array<double, 3> origin = mesh.vertices[0];
  const std::vector<std::array<float, 3>> points = mesh.narrowed(origin, metres);
  std::array<float, 3> low{}, high{};
  std::vector<float> colours;
  for (std::size_t i = 0; i < 3 * points.size(); ++i) {
    low[i % 3] = std::min(low[i % 3], points[i / 3][i % 3]);
    high[i % 3] = std::max(high[i % 3], points[i / 3][i % 3]);
    colours.push_back(std::pow(mesh.colours[i / 3][i % 3] / 255.0F, 2.2F));
  }
  const std::size_t vertex_bytes = bytes_of(points).size();
  const std::size_t index_bytes = bytes_of(mesh.triangles).size();
  std::string json = fmt::format(
      R"("scene":0,"scenes":[{{"nodes":[0]}}],"nodes":[{{"mesh":0,"translation":{0}}}],)"
      R"("meshes":[{{"primitives":[{{"attributes":{{"POSITION":0,"COLOR_0":1}},"indices":2,)"
      R"("material":0}}]}}],"materials":[{{"doubleSided":true,)"
      R"("pbrMetallicRoughness":{{"metallicFactor":0}}}}],"accessors":[)"
      R"({{"bufferView":0,"componentType":5126,"type":"VEC3","count":{1},"min":{2},"max":{3}}},)"
      R"({{"bufferView":1,"componentType":5126,"type":"VEC3","count":{1}}},)"
      R"({{"bufferView":2,"componentType":5125,"type":"SCALAR","count":{4}}}],"bufferViews":[)"
      R"({{"buffer":0,"byteLength":{5}}},{{"buffer":0,"byteOffset":{5},"byteLength":{5}}},)"
      R"({{"buffer":0,"byteOffset":{6},"byteLength":{7}}}],"buffers":[{{"byteLength":{8}}}]}})",
      Json::list(origin, [&](double x) { return metres * x; }).text(), points.size(),
      Json::list(low).text(), Json::list(high).text(), 3 * mesh.triangles.size(), vertex_bytes,
      2 * vertex_bytes, index_bytes, 2 * vertex_bytes + index_bytes);
  const std::size_t mark_bytes = MarkedFile::size_of({kBeforeGlbMark, kAfterGlbMark});
  json.append(3 - (mark_bytes + json.size() + 3) % 4, ' ');
  const std::size_t total =
      kGlbHeaderBytes + mark_bytes + json.size() + 8 + 2 * vertex_bytes + index_bytes;
  if (total > UINT32_MAX) throw UsageError("a .glb file holds 4 GiB at most; write a .ply file");

  const auto word = [](std::size_t value) {
    return std::string(bytes_of(std::array{static_cast<std::uint32_t>(value)}));
  };
  const std::string before = "glTF" + word(2) + word(total) + word(mark_bytes + json.size()) +
                             "JSON" + std::string(kBeforeGlbMark);
  MarkedFile out(file, {before, kAfterGlbMark});
  out.write(json + word(2 * vertex_bytes + index_bytes) + std::string("BIN\0", 4));
  for (const std::string_view bytes :
       {bytes_of(points), bytes_of(colours), bytes_of(mesh.triangles)})
    out.write(bytes);
  out.commit();
}

}  // namespace

void check_coloured_destination(const fs::path& file) {
  with_library_errors([&] {
    if (ending_of(file.native()) == ".ply") return MarkedFile::check(file, kPlyMark, kWhat);
    if (ending_of(file.native()) != ".glb")
      throw UsageError(file.string() + " must end in .ply or .glb");
    std::string before(kGlbHeaderBytes, '\0');
    if (fs::is_regular_file(file))
      before.resize(File(file, O_RDONLY).read_at(0, std::as_writable_bytes(std::span(before))));
    MarkedFile::check(file, {before.append(kBeforeGlbMark), kAfterGlbMark}, kWhat);
  });
}

void write_coloured(const Diff& diff, const fs::path& file) {
  check_coloured_destination(file);
  ColouredMesh mesh;
  mesh.add(diff, diff.surfaces[1], false);
  for (const DiffSurface& surface : diff.surfaces) mesh.add(diff, surface, true);
  if (mesh.triangles.empty()) throw UsageError("this diff has no surfaces");
  with_library_errors([&] {
    if (ending_of(file.native()) == ".ply") return write_ply(mesh, file);
    write_glb(mesh, diff.millimetres_per_unit / 1000, file);
  });
}

}  // namespace shapedex
