#pragma once

#include <tbb/parallel_for.h>

#include <cstring>
#include <stdexcept>
#include <string_view>

namespace shapedex::bench {

/// What a scan of codes cannot beat: the C library's search for a byte that no code holds, on the
/// threads of the current arena.
inline void read_once(std::string_view codes) {
  constexpr int kAbsent = -128;
  constexpr std::size_t kPiece = std::size_t{1} << 20;
  tbb::parallel_for(std::size_t{0}, codes.size(), kPiece, [&](std::size_t first) {
    const std::string_view piece = codes.substr(first, kPiece);
    if (std::memchr(piece.data(), kAbsent, piece.size()) != nullptr)
      throw std::logic_error("the reading of codes stopped early");
  });
}

}  // namespace shapedex::bench
