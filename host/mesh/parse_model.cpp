#include <fmt/core.h>

#include "host/mesh/formats.h"
#include "host/mesh/model_file.h"
#include "host/mesh/placeholders.h"
#include "host/mesh/readers.h"
#include "host/mesh/utf16.h"
#include "host/mesh/worker/pool.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

RawMesh import_in_worker(const ModelFile& file) {
  static WorkerPool pool(find_worker_program());
  return pool.import(file);
}

}  // namespace

RawMesh read_model(ModelFile& file) {
  const Format* format = format_of(file.name);
  if (format == nullptr) throw DataError("its name has no mesh format's ending");
  if (format->reader != Reader::kAmf) decode_marked_utf16(file.bytes);  // Expat does its own.
  refuse_placeholder(file.bytes);
  const bool is_packed =
      file.bytes.starts_with("\x1F\x8B\x08") || file.bytes.starts_with("PK\x03\x04");
  if (is_packed && has_ending(file.name, ".off .stl .obj .ply .gltf .glb ")) {
    throw DataError("the file is compressed; add .gz or .zip to its name, as the case may be");
  }
  switch (format->reader) {
    case Reader::kOff:
      return read_off(file.bytes);
    case Reader::kStl:
      return read_stl(file.bytes);
    case Reader::kObj:
      return read_obj(file.bytes);
    case Reader::kPly:
      return read_ply(file.bytes);
    case Reader::kAmf:
      return read_amf(file.bytes);
    case Reader::k3mf:
      return read_3mf(file.bytes);
    case Reader::kGltf:
      if (std::optional<RawMesh> mesh = read_gltf(file, nullptr)) return std::move(*mesh);
      return import_in_worker(file);
    case Reader::kNone:
      throw DataError(fmt::format("it is {}, which cannot be read as a mesh", format->description));
    default:
      return import_in_worker(file);
  }
}

std::uint64_t parsing_bytes(std::string_view name, std::uint64_t file_size) {
  // Measured peaks, in file sizes: binary STL 1.6, or 3.1 in random order; OFF, OBJ and PLY 1.6 to
  // 2.3; GLB 2.3, or 18 with meshopt; FBX as text 22; Draco 320. The margins are for short numbers
  // and for compression.
  constexpr std::uint64_t kBuffers = 1 << 20;
  constexpr std::uint64_t kWorker = 16 << 20;
  const Format* format = format_of(name);
  if (file_size > kMaxFileBytes) return kBuffers;  // It is refused unread.
  switch (format != nullptr ? format->reader : Reader::kNone) {
    case Reader::kStl:
      return kBuffers + 4 * file_size;
    case Reader::kOff:
    case Reader::kObj:
    case Reader::kPly:
      return kBuffers + 5 * file_size;
    case Reader::kGltf:
    case Reader::k3mf:
    case Reader::kAmf:
      return kBuffers + 20 * file_size;
    case Reader::kDraco:
      return kWorker + 400 * file_size;
    case Reader::kAssimp:
      return kWorker + 60 * file_size;
    default:
      return kBuffers + file_size;
  }
}

PreparedMesh parse_model(ModelFile file) try {
  RawMesh raw = read_model(file);
  std::string().swap(file.bytes);
  return prepare(std::move(raw));
} catch (const std::bad_alloc&) {
  throw FileError("there is not enough memory to read it");
}

}  // namespace shapedex
