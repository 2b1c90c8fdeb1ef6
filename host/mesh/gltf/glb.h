// glTF's binary container. Images are most of a typical GLB, so they are left on the disk: what is
// read instead is a "lean" GLB, whose binary chunk has a type of its own and holds only the ranges
// of `ranges_without_images`, end to end.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/mesh/byte_source.h"

namespace shapedex::gltf {

class Document;
class Value;

struct Range {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;

  [[nodiscard]] std::uint64_t end() const { return offset + length; }
};

struct Chunks {
  Range json;
  std::optional<Range> binary;
  bool is_lean = false;
};

/// None for version 1. Throws a DataError.
std::optional<Chunks> find_chunks(const ByteSource& glb);

/// A buffer view's meshopt extension, under either of its names.
Value meshopt_of(const Value& view);
Range range_of(const Value& view);

/// Of the first buffer: in order, apart, and holding every buffer view that is no image.
std::vector<Range> ranges_without_images(Document& document);

/// None if that would save little, or if something is wrong that parsing should report.
std::optional<std::string> read_lean_glb(const ByteSource& file);

}  // namespace shapedex::gltf
