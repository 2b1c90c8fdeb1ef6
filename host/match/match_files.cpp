// A match as files for a mesh viewer. All are text, so that a mark at the top can say whose they
// are.
#include <fmt/format.h>

#include <Eigen/Geometry>
#include <algorithm>

#include "host/io/marked_file.h"
#include "host/io/text.h"
#include "host/mesh/prepare.h"
#include "host/runtime/call.h"
#include "shapedex/match.h"

namespace shapedex {
namespace {

using Vector = Eigen::Vector3d;

std::string ending_of(const fs::path& file) { return ascii_lower(file.extension().string()); }

MarkPlace mark_of(const fs::path& file) {
  const std::string ending = ending_of(file);
  return {ending == ".ply"   ? "ply\nformat ascii 1.0\ncomment "
          : ending == ".off" ? "OFF\n# "
          : ending == ".stl" ? "solid "
                             : "# ",
          ""};
}

void check_destination(const fs::path& file, const std::vector<std::string>& endings) {
  if (std::ranges::count(endings, ending_of(file)) == 0) {
    throw UsageError(
        fmt::format("{} must end in one of: {}", file.string(), fmt::join(endings, ", ")));
  }
  MarkedFile::check(file, mark_of(file), "a file of `match`");
}

Vector moved(const Transform& transform, const Vector& point) {
  const auto coordinate = [&](int i) {
    return Eigen::Vector4d(transform[i].data()).dot(point.homogeneous());
  };
  return {coordinate(0), coordinate(1), coordinate(2)};
}

std::string line_of(std::string_view lead, const Vector& point) {
  return fmt::format("{}{} {} {}\n", lead, point.x(), point.y(), point.z());
}

std::string ply_vertices(std::size_t count) {
  return fmt::format("element vertex {}\nproperty double x\nproperty double y\nproperty double z\n",
                     count);
}

void write_mesh(const PreparedMesh& mesh, const Match& match, const std::string& ending,
                OutputFile& out) {
  if (mesh.is_cloud()) {
    PreparedMesh points;
    points.origin = mesh.origin;
    points.unit = mesh.unit;
    for (const CloudPoint& point : mesh.cloud) points.vertices.push_back(point.place);
    return write_mesh(points, match, ending, out);
  }
  const auto vertex = [&](std::size_t i) {
    const auto [x, y, z] = mesh.vertices[i];
    return moved(match.transform, Vector(mesh.origin.data()) + mesh.unit * Vector(x, y, z));
  };
  if (ending == ".off")
    out.write(fmt::format("{} {} 0\n", mesh.vertices.size(), mesh.faces.size()));
  if (ending == ".ply") {
    out.write(fmt::format("{}element face {}\nproperty list uchar int vertex_indices\nend_header\n",
                          ply_vertices(mesh.vertices.size()), mesh.faces.size()));
  }
  for (std::size_t i = 0; i < mesh.vertices.size() && ending != ".stl"; ++i) {
    out.write(line_of(ending == ".obj" ? "v " : "", vertex(i)));
  }
  for (auto [a, b, c] : mesh.faces) {
    if (match.mirrored) std::swap(b, c);  // Or the mesh would be inside out.
    if (ending == ".stl") {
      const Vector normal = (vertex(b) - vertex(a)).cross(vertex(c) - vertex(a)).normalized();
      out.write(line_of("facet normal ", normal) + "outer loop\n");
      for (const std::uint32_t corner : {a, b, c}) out.write(line_of("vertex ", vertex(corner)));
      out.write("endloop\nendfacet\n");
    } else {
      out.write(ending == ".obj" ? fmt::format("f {} {} {}\n", a + 1, b + 1, c + 1)
                                 : fmt::format("3 {} {} {}\n", a, b, c));
    }
  }
  if (ending == ".stl") out.write("endsolid\n");
}

void write_lines(const Match& match, bool as_ply, OutputFile& out) {
  const std::size_t count = match.correspondences.size();
  if (as_ply) {
    out.write(
        fmt::format("{}element edge {}\nproperty int vertex1\nproperty int vertex2\nend_header\n",
                    ply_vertices(2 * count), count));
  }
  for (const Correspondence& pair : match.correspondences) {
    out.write(line_of(as_ply ? "" : "v ", Vector(pair.a.data())));
    out.write(line_of(as_ply ? "" : "v ", moved(match.transform, Vector(pair.b.data()))));
  }
  for (std::size_t i = 0; i < 2 * count; i += 2) {
    out.write(as_ply ? fmt::format("{} {}\n", i, i + 1) : fmt::format("l {} {}\n", i + 1, i + 2));
  }
}

}  // namespace

void check_aligned_destination(const fs::path& file) {
  with_library_errors([&] { check_destination(file, {".obj", ".ply", ".off", ".stl"}); });
}

void check_lines_destination(const fs::path& file) {
  with_library_errors([&] { check_destination(file, {".obj", ".ply"}); });
}

void write_aligned(const Mesh& b, const Match& match, const fs::path& file) {
  check_aligned_destination(file);
  if (b.prepared().is_cloud() && ending_of(file) == ".stl")
    throw UsageError("STL cannot hold a point cloud; write it as .ply or .obj");
  MarkedFile out(file, mark_of(file));
  write_mesh(b.prepared(), match, ending_of(file), out);
  out.commit();
}

void write_correspondence_lines(const Match& match, const fs::path& file) {
  check_lines_destination(file);
  MarkedFile out(file, mark_of(file));
  write_lines(match, ending_of(file) == ".ply", out);
  out.commit();
}

}  // namespace shapedex
