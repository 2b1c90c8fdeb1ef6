// The libFuzzer target for our own parsers; SHAPEDEX_FUZZ_FORMAT picks one. Any input must give a
// DataError or a mesh that the kernels can take.
#include "host/mesh/readers.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <sstream>

#include "host/mesh/cad/step.h"
#include "host/mesh/gltf/glb.h"
#include "host/mesh/packed/rar_headers.h"
#include "host/mesh/packed/zip_directory.h"
#include "host/mesh/parts.h"
#include "host/mesh/size.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

using Read = RawMesh (*)(std::string_view);

// Any buffer in another file is the bytes 0, 1, 2, 0, 1, 2...: good indices, and finite floats.
RawMesh read_gltf_bytes(std::string_view bytes) {
  const auto read_companion = [](std::string_view /*reference*/) {
    Companion companion;
    for (int i = 0; i < 256; ++i) companion.bytes += static_cast<char>(i % 3);
    return companion;
  };
  const auto lean = gltf::read_lean_glb(ByteSource::of_view(bytes));
  return read_gltf({"", lean.value_or(std::string(bytes)), read_companion}, nullptr)
      .value_or(RawMesh());
}

// The zip is libarchive's business. Here each part is its name and its text, each ended by a '|'.
RawMesh read_3mf_parts(std::string_view bytes) {
  return read_3mf_package([bytes](const PartVisitor& visit) {
    std::istringstream parts{std::string(bytes)};
    for (std::string name, text;
         std::getline(std::getline(parts >> std::ws, name, '|'), text, '|');) {
      visit(name, [&](const PieceSink& take) { take(text); });
    }
  });
}

RawMesh read_plain_amf(std::string_view bytes) {
  return bytes.starts_with("PK") ? RawMesh() : read_amf(bytes);
}

// Open CASCADE is not ours to fuzz, so each exact body is a triangle. Any other file is this one.
RawMesh read_step_structure(std::string_view bytes) {
  const auto read_companion = [&](std::string_view /*reference*/) {
    return Companion{"", std::string(bytes)};
  };
  return step::read({"", std::string(bytes), read_companion}, [](const std::string& /*text*/) {
    return RawMesh{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}};
  });
}

// What we read of an archive ourselves.
RawMesh read_listing(std::string_view bytes) {
  read_zip_directory(ByteSource::of_view(bytes));
  read_rar_headers(ByteSource::of_view(bytes));
  return {};
}

Read chosen_reader() {
  const std::map<std::string, Read> readers{
      {"off", read_off},       {"stl", read_stl},         {"obj", read_obj},
      {"ply", read_ply},       {"gltf", read_gltf_bytes}, {"3mf", read_3mf_parts},
      {"amf", read_plain_amf}, {"pcd", read_pcd},         {"xyz", read_xyz},
      {"zip", read_listing},   {"rar", read_listing},     {"step", read_step_structure}};
  const char* const format = std::getenv("SHAPEDEX_FUZZ_FORMAT");
  return readers.at(format != nullptr ? format : "");
}

bool is_sound(const PreparedMesh& mesh) {
  const auto is_in_box = [](kernels::Point p) {
    return std::abs(p.x) <= 2 && std::abs(p.y) <= 2 && std::abs(p.z) <= 2;
  };
  const auto is_triangle = [&](kernels::Face f) {
    return std::max({f.a, f.b, f.c}) < mesh.vertices.size() && f.a != f.b && f.b != f.c &&
           f.c != f.a;
  };
  const Size size = size_of(mesh);
  return size.sides[0] > 0 &&
         std::isfinite(size.sides[0] + size.sides[1] + size.sides[2] + size.volume) &&
         mesh.info.area > 0 && std::isfinite(mesh.info.area) && !mesh.faces.empty() &&
         std::all_of(mesh.vertices.begin(), mesh.vertices.end(), is_in_box) &&
         std::all_of(mesh.faces.begin(), mesh.faces.end(), is_triangle);
}

}  // namespace
}  // namespace shapedex

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const shapedex::Read read = shapedex::chosen_reader();
  try {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    const shapedex::ParsedModel model = shapedex::prepare_with_parts(read(bytes));
    if (!shapedex::is_sound(model.whole)) std::abort();
    for (const shapedex::PreparedPart& part : model.parts) {
      if (!shapedex::is_sound(part.mesh) || part.label.empty()) std::abort();
    }
  } catch (const shapedex::DataError&) {
    return 0;
  }
  return 0;
}
