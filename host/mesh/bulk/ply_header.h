#pragma once

#include <optional>
#include <vector>

#include "host/mesh/bulk/tokenizer.h"
#include "host/mesh/scalar_type.h"

namespace shapedex::ply {

struct Property {
  /// kXyz stands for x, y and z in a row and of one type, which can be read faster.
  enum Role { kX, kY, kZ, kXyz, kCorners, kUnused };

  Role role = kUnused;
  ScalarType type{};
  std::optional<ScalarType> count_type;  ///< A list has one.
};

struct Element {
  enum Role { kVertices, kFaces, kStrips, kUnused };

  Role role = kUnused;
  std::uint32_t count = 0;
  std::vector<Property> properties;
};

struct Header {
  std::optional<std::endian> byte_order;  ///< Text has none.
  bool has_edges = false;
  std::vector<Element> elements;
};

/// Leaves `text` at the first byte of the data. At most one element holds the vertices, with each
/// axis once; faces and strips have one list of corners.
Header read_header(Tokenizer& text);

}  // namespace shapedex::ply
