#include <fmt/core.h>

#include "host/mesh/cad/import.h"
#include "host/mesh/flaws.h"
#include "host/mesh/formats.h"
#include "host/mesh/model_file.h"
#include "host/mesh/parts.h"
#include "host/mesh/parts/recent_parts.h"
#include "host/mesh/readers.h"
#include "host/mesh/unicode.h"
#include "host/mesh/worker/pool.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

struct ReaderTraits {
  RawMesh (*read)(std::string_view bytes);  // Null if it takes more than the file's bytes.
  std::uint64_t fixed_bytes, bytes_per_file_byte;
};

constexpr std::uint64_t kBufferBytes = 1 << 20;
constexpr std::uint64_t kWorkerBytes = 16 << 20;

// In the order of `Reader`. Measured peaks, in file sizes: binary STL 1.6, or 3.1 in random order;
// OFF, OBJ and PLY 1.6 to 2.3; GLB 2.3, or 18 with meshopt; FBX as text 22; Draco 320. The margins
// are for short numbers and for compression.
constexpr ReaderTraits kReaders[] = {
    {read_off, kBufferBytes, 5},     {read_stl, kBufferBytes, 4},
    {read_obj, kBufferBytes, 5},     {read_ply, kBufferBytes, 5},
    {read_pcd, kBufferBytes, 8},     {read_xyz, kBufferBytes, 5},
    {nullptr, kBufferBytes, 20},  // glTF
    {read_3mf, kBufferBytes, 20},    {read_amf, kBufferBytes, 20},
    {nullptr, kWorkerBytes, 400},     // Draco
    {nullptr, kWorkerBytes, 60},      // Assimp
    {nullptr, 4 * kWorkerBytes, 40},  // STEP
    {nullptr, 4 * kWorkerBytes, 40},  // IGES
    {nullptr, kBufferBytes, 1},       // None
};
static_assert(std::size(kReaders) == static_cast<int>(Reader::kNone) + 1);

template <class Prepare>
auto read_and_prepare(ModelFile& file, const Prepare& prepare_raw) try {
  RawMesh raw = read_model(file);
  std::string().swap(file.bytes);
  return prepare_raw(std::move(raw));
} catch (const std::bad_alloc&) {
  throw FileError("there is not enough memory to read it");
}

}  // namespace

RawMesh read_model(ModelFile& file) {
  const Format* format = format_of(file.name);
  if (format == nullptr) throw DataError("its name has no mesh format's ending");
  if (format->reader != Reader::kAmf) decode_marked_utf16(file.bytes);  // Expat does its own.
  refuse_placeholder(file.bytes);
  const bool is_packed =
      file.bytes.starts_with("\x1F\x8B\x08") || file.bytes.starts_with("PK\x03\x04");
  if (is_packed && has_ending(file.name, ".off .stl .obj .ply .pcd .xyz .pts .gltf .glb ")) {
    throw DataError("the file is compressed; add .gz or .zip to its name, as the case may be");
  }
  if (const auto read = kReaders[static_cast<int>(format->reader)].read) return read(file.bytes);
  if (format->reader == Reader::kNone)
    throw DataError(fmt::format("it is {}, which cannot be read as a mesh", format->description));
  if (format->reader == Reader::kGltf) {
    if (std::optional<RawMesh> mesh = read_gltf(file, nullptr)) return std::move(*mesh);
  }
  if (format->reader == Reader::kStep || format->reader == Reader::kIges) return import_cad(file);
  static WorkerPool pool(find_worker_program());
  return pool.import(file);
}

std::uint64_t parsing_bytes(std::string_view name, std::uint64_t file_size) {
  if (file_size > kMaxFileBytes) return kBufferBytes;  // It is refused unread.
  const Format* format = format_of(name);
  const ReaderTraits& reader =
      kReaders[static_cast<int>(format != nullptr ? format->reader : Reader::kNone)];
  return reader.fixed_bytes + reader.bytes_per_file_byte * file_size;
}

PreparedMesh parse_model(ModelFile file) {
  if (!file.part.empty()) return parse_part(std::move(file));
  return read_and_prepare(file, [](RawMesh raw) { return prepare(std::move(raw)); });
}

ParsedModel parse_with_parts(ModelFile file) {
  if (!file.part.empty()) return {parse_part(std::move(file)), {}};
  return read_and_prepare(file, prepare_with_parts);
}

}  // namespace shapedex
