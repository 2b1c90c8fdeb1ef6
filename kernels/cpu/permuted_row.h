#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/cpu/scratch.h"

namespace shapedex::kernels::cpu {

/// One pose of one descriptor under every transform, so that others can be compared with it as
/// they lie. MatchKernels::permute fills it, in the two layers of layers-inl.h.
struct PermutedRow {
  const std::uint16_t* values = nullptr;
  std::size_t bins = 0;
  std::size_t transforms = 0;

  // Only with transforms.
  Scratch<std::uint64_t> storage;
  const std::uint64_t* octets = nullptr;  ///< [octet][transform]
  std::vector<std::uint16_t> excesses;    ///< [place][transform]. Place 0 holds zeros.
  std::vector<std::uint16_t> places;      ///< Of each bin in `excesses`.
  std::int32_t total = 0;                 ///< Of its excesses; without transforms, of its values.
};

}  // namespace shapedex::kernels::cpu
