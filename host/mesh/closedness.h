#pragma once

#include <cstdint>

#include "kernels/mesh_view.h"

namespace shapedex {

/// The sum of a hash over a triangle's edges, which changes its sign with an edge's direction. Over
/// a welded surface it adds up to 0 if that is closed and its triangles agree on the outside.
inline std::uint64_t hash_of_edges(kernels::Face face) {
  const auto mixed = [](std::uint64_t vertex) {
    const std::uint64_t product = (vertex + 1) * 0x9E3779B97F4A7C15;
    return product ^ product >> 29;
  };
  const std::uint64_t a = mixed(face.a);
  const std::uint64_t b = mixed(face.b);
  const std::uint64_t c = mixed(face.c);
  return a * (std::uint64_t{face.b} - face.c) + b * (std::uint64_t{face.c} - face.a) +
         c * (std::uint64_t{face.a} - face.b);
}

}  // namespace shapedex
