#pragma once

#include "host/mesh/gltf/codecs.h"
#include "host/mesh/gltf/glb.h"
#include "host/mesh/gltf/json.h"
#include "host/mesh/model_file.h"

namespace shapedex::gltf {

/// The bytes of buffer views. A buffer is fetched or decoded only when a view of it is asked for.
class Buffers {
 public:
  /// `codecs` may be null.
  Buffers(Document& document, const ModelFile& file, const Chunks& chunks, const Codecs* codecs);

  /// Valid for as long as this object.
  std::string_view view(const Value& index);
  DracoMesh draco_mesh(const Value& view_index);

 private:
  [[nodiscard]] const Codecs& codecs() const;
  std::string_view stored_bytes(const Value& view);
  std::string_view whole_buffer(const Value& index);
  [[nodiscard]] std::optional<std::uint64_t> lean_offset(Range range) const;

  Document* document_;
  const ModelFile* file_;
  const Codecs* codecs_;
  std::optional<std::string_view> binary_chunk_;
  bool is_lean_;
  /// Each with its offset in the lean chunk.
  std::vector<std::pair<Range, std::uint64_t>> lean_ranges_;
  std::map<std::string_view, std::string> buffers_by_uri_;
  std::map<std::uint32_t, std::string_view> buffers_;
  std::map<std::uint32_t, std::string> decoded_views_;
};

}  // namespace shapedex::gltf
