#include "host/mesh/gltf/glb.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/mesh/gltf/json.h"
#include "host/mesh/huge_pages.h"
#include "host/mesh/scalar_type.h"
#include "shapedex/error.h"

namespace shapedex::gltf {
namespace {

constexpr std::uint64_t kHeaderBytes = 12;    // "glTF", the version and the length.
constexpr std::uint64_t kChunkHeadBytes = 8;  // The length and the type.
constexpr std::string_view kBinaryType("BIN\0", 4);
constexpr std::string_view kLeanType = "LEAN";

std::string bytes_in(const ByteSource& source, Range range) {
  std::string bytes = source.read(range.offset, range.length);
  if (bytes.size() < range.length) throw DataError("the GLB's headers are truncated");
  return bytes;
}

void check_length(std::uint64_t promised, std::uint64_t size, std::uint64_t place) {
  if (promised <= size) return;
  throw DataError(
      fmt::format("byte {}: the header promises {} bytes, more than the file's {} "
                  "(is it truncated?)",
                  place, promised, size));
}

std::pair<Range, std::string> chunk_at(const ByteSource& glb, std::uint64_t offset) {
  const std::string head = bytes_in(glb, {offset, kChunkHeadBytes});
  const Range range{offset + kChunkHeadBytes, load<std::uint32_t>(head.data())};
  check_length(range.end(), glb.size, offset);
  return {range, head.substr(4)};
}

void store_length(std::string& bytes, std::uint64_t offset, std::uint64_t length) {
  for (int i = 0; i < 4; ++i) bytes[offset + i] = static_cast<char>(length >> 8 * i);
}

}  // namespace

std::optional<Chunks> find_chunks(const ByteSource& glb) {
  const std::string header = bytes_in(glb, {0, kHeaderBytes});
  if (!header.starts_with("glTF")) throw DataError("byte 0: it is no GLB");
  const auto version = load<std::uint32_t>(&header[4]);
  std::uint64_t length = load<std::uint32_t>(&header[8]);
  if (length == 0) length = glb.size;  // It was never filled in. Each chunk has its own.
  check_length(length, glb.size, 8);
  if (version == 1) return std::nullopt;
  if (version != 2) throw DataError(fmt::format("GLB version {} cannot be read", version));
  const auto [json, json_type] = chunk_at(glb, kHeaderBytes);
  if (json_type != "JSON") throw DataError("byte 16: the GLB's first chunk is not its JSON");
  if (json.end() + kChunkHeadBytes > length) return Chunks{json, std::nullopt};
  const auto [binary, type] = chunk_at(glb, json.end());
  if (type != kBinaryType && type != kLeanType) return Chunks{json, std::nullopt};
  return Chunks{json, binary, type == kLeanType};
}

Value meshopt_of(const Value& view) {
  Value khronos = view.extension("KHR_meshopt_compression");
  return khronos ? khronos : view.extension("EXT_meshopt_compression");
}

Range range_of(const Value& view) {
  return {view.at("byteOffset").whole_or(0), view.at("byteLength").whole()};
}

std::vector<Range> ranges_without_images(Document& document) {
  constexpr std::uint64_t kGapWorthARead = 4096;
  const std::vector<Value>& views = document.all("bufferViews");
  std::vector<bool> is_image(views.size());
  for (const Value& image : document.all("images")) {
    if (const Value view = image.at("bufferView")) is_image[view.index(views.size())] = true;
  }
  std::vector<Range> ranges;
  for (std::size_t i = 0; i < views.size(); ++i) {
    const Value packed = meshopt_of(views[i]);
    const Value& stored = packed ? packed : views[i];
    if (!is_image[i] && stored.at("buffer").whole() == 0) ranges.push_back(range_of(stored));
  }
  std::sort(ranges.begin(), ranges.end(), [](Range a, Range b) { return a.offset < b.offset; });
  std::vector<Range> merged;
  for (const Range range : ranges) {
    if (merged.empty() || range.offset > merged.back().end() + kGapWorthARead) {
      merged.push_back(range);
    }
    merged.back().length = std::max(merged.back().end(), range.end()) - merged.back().offset;
  }
  return merged;
}

std::optional<std::string> read_lean_glb(const ByteSource& file) try {
  const std::optional<Chunks> chunks = find_chunks(file);
  if (!chunks || !chunks->binary || chunks->is_lean) return std::nullopt;
  const Range binary = *chunks->binary;
  constexpr std::uint64_t kCopiedPerParsedByte = 16;  // What the second parse of the JSON costs.
  if (binary.length < kCopiedPerParsedByte * chunks->json.length) return std::nullopt;

  std::string lean = bytes_in(file, {0, binary.offset});
  Document document(std::string_view(lean).substr(chunks->json.offset, chunks->json.length));
  if (document.all("images").empty()) return std::nullopt;
  const std::vector<Range> ranges = ranges_without_images(document);
  if (!ranges.empty() && ranges.back().end() > binary.length) return std::nullopt;
  std::uint64_t kept = 0;
  for (const Range range : ranges) kept += range.length;
  reserve_in_huge_pages(lean, lean.size() + kept);
  for (const Range range : ranges) file.append_to(lean, binary.offset + range.offset, range.length);
  store_length(lean, 8, binary.offset + kept);
  store_length(lean, binary.offset - kChunkHeadBytes, kept);
  return std::move(lean.replace(binary.offset - 4, 4, kLeanType));
} catch (const DataError&) {
  return std::nullopt;
}

}  // namespace shapedex::gltf
