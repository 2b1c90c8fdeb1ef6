#include "host/mesh/gltf/buffers.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/mesh/flaws.h"
#include "host/mesh/references.h"

namespace shapedex::gltf {

Buffers::Buffers(Document& document, const ModelFile& file, const Chunks& chunks,
                 const Codecs* codecs)
    : document_(&document), file_(&file), codecs_(codecs), is_lean_(chunks.is_lean) {
  if (chunks.binary) {
    binary_chunk_ =
        std::string_view(file.bytes).substr(chunks.binary->offset, chunks.binary->length);
  }
  if (!is_lean_) return;
  std::uint64_t offset = 0;
  for (const Range range : ranges_without_images(document)) {
    lean_ranges_.emplace_back(range, std::exchange(offset, offset + range.length));
  }
}

const Codecs& Buffers::codecs() const {
  if (codecs_ == nullptr) throw CodecsNeeded();
  return *codecs_;
}

std::string_view Buffers::view(const Value& index) {
  const Value& view = document_->find("bufferViews", index);
  const Value packed = meshopt_of(view);
  if (!packed) return stored_bytes(view);
  const auto decode = codecs().decode_meshopt;
  if (!decoded_views_.contains(index.whole())) {
    const Value filter = packed.at("filter");
    decoded_views_[index.whole()] =
        decode({stored_bytes(packed), packed.at("mode").text(), filter ? filter.text() : "NONE",
                packed.at("count").whole(), packed.at("byteStride").whole()});
  }
  return decoded_views_[index.whole()];
}

DracoMesh Buffers::draco_mesh(const Value& view_index) {
  const auto decode = codecs().decode_draco;
  return decode(view(view_index));
}

std::string_view Buffers::stored_bytes(const Value& view) {
  const Value index = view.at("buffer");
  const std::string_view buffer = whole_buffer(index);
  Range range = range_of(view);
  if (is_lean_ && buffer.data() == binary_chunk_->data()) {
    const std::optional<std::uint64_t> offset = lean_offset(range);
    if (!offset) view.fail("is both an image and geometry");
    range.offset = *offset;
  }
  if (range.end() > buffer.size()) view.fail("reaches past the end of its buffer");
  return buffer.substr(range.offset, range.length);
}

std::optional<std::uint64_t> Buffers::lean_offset(Range range) const {
  const auto found =
      std::partition_point(lean_ranges_.begin(), lean_ranges_.end(),
                           [&](const auto& kept) { return kept.first.end() < range.end(); });
  if (found == lean_ranges_.end() || found->first.offset > range.offset) return std::nullopt;
  return found->second + (range.offset - found->first.offset);
}

std::string_view Buffers::whole_buffer(const Value& index) {
  const Value& buffer = document_->find("buffers", index);
  if (const auto known = buffers_.find(index.whole()); known != buffers_.end())
    return known->second;
  const bool is_in_chunk = index.whole() == 0 && binary_chunk_ && !buffer.at("uri");
  if (is_in_chunk && is_lean_) return *binary_chunk_;
  std::string_view bytes = binary_chunk_.value_or("");
  if (!is_in_chunk) {
    const std::string_view uri = buffer.at("uri").text();
    const auto [slot, is_new] = buffers_by_uri_.try_emplace(uri);
    if (is_new) {
      slot->second = uri.starts_with("data:") ? data_uri_bytes(uri)
                                              : file_->read_companion(percent_decoded(uri)).bytes;
    }
    bytes = slot->second;
  }
  if (const std::uint32_t promised = buffer.at("byteLength").whole(); promised > bytes.size()) {
    if (const auto placeholder = placeholder_in(bytes))
      buffer.fail(fmt::format("is {}", *placeholder));
    buffer.fail(
        fmt::format("promises {} bytes but has {} (is it truncated?)", promised, bytes.size()));
  }
  return buffers_[index.whole()] = bytes;
}

}  // namespace shapedex::gltf
