#include <fmt/core.h>

#include "host/mesh/formats.h"
#include "host/mesh/impostors.h"
#include "host/mesh/model_file.h"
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

RawMesh read_model(ModelFile& file) {
  const Format* format = format_of(file.name);
  if (format == nullptr) throw DataError("its name has no mesh format's ending");
  if (format->reader != Reader::kAmf) decode_marked_utf16(file.bytes);  // Expat does its own.
  refuse_impostor(file.bytes);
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

}  // namespace

std::uint64_t parsing_bytes(std::string_view name, std::uint64_t file_size) {
  constexpr std::uint64_t kBuffers = 1 << 20;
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
      return kBuffers + 12 * file_size;
    case Reader::kNone:
      return kBuffers + file_size;
    default:  // These are compressed, or go through an importer's own copy of the scene.
      return 16 * kBuffers + 40 * file_size;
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
