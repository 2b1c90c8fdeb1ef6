// What OFF and PLY have in common, as text or binary. `Input` is a Tokenizer or a BinaryReader.
#pragma once

#include <fmt/core.h>

#include <vector>

#include "host/mesh/bulk/plain_lines.h"
#include "host/mesh/bulk/read_ahead.h"
#include "host/mesh/bulk/tokenizer.h"
#include "host/mesh/face_list.h"

namespace shapedex {

/// Refuses a count before anything is allocated for it.
template <class Input>
void check_count(const Input& input, std::uint64_t count, std::string_view what,
                 std::uint64_t least_bytes_each) {
  if (count * least_bytes_each > input.rest().size() + 1) {  // The last line end is optional.
    input.fail(fmt::format("the header promises {} {}, more than the file holds (is it truncated?)",
                           count, what));
  }
  if (count > kMaxVertices) {
    input.fail(fmt::format("{} {} are over the limit of {}", count, what, kMaxVertices));
  }
}

template <class Input>
[[noreturn]] void refuse_corner(const Input& input, std::uint32_t corner, std::size_t vertices) {
  input.fail(
      fmt::format("vertex {} is used, but there are only {}, counted from 0", corner, vertices));
}

/// Reads a corner count with `next_count` and that many vertex numbers with `next_corner`.
/// `corners` is scratch space.
template <class Input, class NextCount, class NextCorner>
void read_face(const Input& input, const NextCount& next_count, const NextCorner& next_corner,
               std::vector<std::uint32_t>& corners, const FaceList& list) {
  const auto checked_corner = [&, vertices = list.vertices.size()] {
    const std::uint32_t corner = next_corner();
    if (corner >= vertices) refuse_corner(input, corner, vertices);
    return corner;
  };
  const std::uint32_t count = next_count();
  if (count == 3) {
    list.faces.push_back({checked_corner(), checked_corner(), checked_corner()});
    return;
  }
  if (count > kMaxPolygonCorners) {
    input.fail(fmt::format("{} corners are over the limit of {}", count, kMaxPolygonCorners));
  }
  corners.clear();
  for (std::uint32_t i = 0; i < count; ++i) corners.push_back(checked_corner());
  if (count > 3) list.add_larger_polygon(corners);
}

/// These read as many of the next `most` records as are plain lines, and return their number.
inline std::size_t read_plain_vertices(Tokenizer& text, std::size_t most,
                                       std::vector<Vertex>& vertices) {
  if (text.is_free_form() || !text.find_word()) return 0;
  return text.read_plain(plain::read_vertices, plain::Lines{"", most, true}, vertices);
}

inline std::size_t read_plain_faces(Tokenizer& text, std::size_t most, const FaceList& list) {
  if (text.is_free_form() || !text.find_word()) return 0;
  return text.read_plain(plain::read_triangles, plain::Lines{"3 ", most, true}, 0,
                         list.vertices.size(), list.faces);
}

}  // namespace shapedex
