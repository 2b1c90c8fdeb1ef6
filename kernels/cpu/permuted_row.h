#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cpu/scratch.h"
#include "kernels/symmetry.h"

namespace shapedex::kernels::cpu {

/// One descriptor under every transform, so that others can be compared with it as they lie.
class PermutedRow {
 public:
  void assign(const Symmetry& symmetry, const std::uint16_t* descriptor) {
    bins = symmetry.bins;
    transforms = symmetry.transforms();
    std::uint16_t* const out = storage_.reserve(symmetry.table.size());
    for (std::size_t i = 0; i < symmetry.table.size(); ++i) out[i] = descriptor[symmetry.table[i]];
    values = out;
  }

  std::size_t bins = 0;
  std::size_t transforms = 0;
  const std::uint16_t* values = nullptr;  ///< [transform][bin]

 private:
  Scratch<std::uint16_t> storage_;
};

}  // namespace shapedex::kernels::cpu
