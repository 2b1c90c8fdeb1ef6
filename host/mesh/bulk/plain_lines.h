// The fast path for the lines that make up nearly all mesh text: three short decimals, or three
// whole numbers, one space apart. Each function starts at the beginning of a line and stops before
// the first that is not so plain. The Tokenizer's general path takes that one, and would give the
// same values for all.
#pragma once

#include <string_view>

#include "host/mesh/raw_mesh.h"

namespace shapedex::plain {

struct Lines {
  std::string_view prefix;    ///< Empty, or of two bytes.
  std::size_t most;           ///< How many to read.
  bool may_have_more_fields;  ///< Those are passed over.
};

/// These remove what they read from `text`, and return the number of lines.
std::size_t read_vertices(std::string_view& text, const Lines& lines,
                          std::vector<Vertex>& vertices);
/// The file counts its vertices, of which there are `vertices` so far, from `first`.
std::size_t read_triangles(std::string_view& text, const Lines& lines, std::uint32_t first,
                           std::size_t vertices, std::vector<kernels::Face>& faces);

/// The text around the numbers of an STL facet.
struct FacetLayout {
  std::array<std::string_view, 3> before_vertex;  ///< The first from the end of the normal's line.
  std::string_view to_next_normal;
};

/// STL spells a vertex out for each of its six or so triangles. Remembering the latest line of each
/// hash saves reading most of the repeats.
struct RecentLine {
  std::string_view text;
  std::uint32_t vertex = 0;
};

/// Starts at a normal. `recent` has a power of two of entries, and lasts for one text.
std::size_t read_facets(std::string_view& text, const FacetLayout& layout,
                        std::span<RecentLine> recent, RawMesh& mesh);

}  // namespace shapedex::plain
