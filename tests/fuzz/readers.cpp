// The libFuzzer target for our own parsers; SHAPEDEX_FUZZ_FORMAT picks one. Any input must give a
// DataError or a mesh that the kernels can take.
#include "host/mesh/readers.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "shapedex/error.h"

namespace shapedex {
namespace {

using Read = RawMesh (*)(std::string_view);

Read chosen_reader() {
  const std::map<std::string, Read> readers{
      {"off", read_off}, {"stl", read_stl}, {"obj", read_obj}, {"ply", read_ply}};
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
  return mesh.info.area > 0 && std::isfinite(mesh.info.area) && !mesh.faces.empty() &&
         std::all_of(mesh.vertices.begin(), mesh.vertices.end(), is_in_box) &&
         std::all_of(mesh.faces.begin(), mesh.faces.end(), is_triangle);
}

}  // namespace
}  // namespace shapedex

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const shapedex::Read read = shapedex::chosen_reader();
  try {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    if (!shapedex::is_sound(shapedex::prepare(read(bytes)))) std::abort();
  } catch (const shapedex::DataError&) {
    return 0;
  }
  return 0;
}
