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
    poses = symmetry.poses;
    std::uint16_t* out = storage_.reserve(poses * symmetry.table.size());
    values = out;
    for (std::size_t pose = 0; pose < poses; ++pose, descriptor += bins) {
      for (const std::uint16_t image : symmetry.table) *out++ = descriptor[image];
    }
  }

  std::size_t bins = 0;
  std::size_t transforms = 0;
  std::size_t poses = 0;
  const std::uint16_t* values = nullptr;  ///< [pose][transform][bin]

 private:
  Scratch<std::uint16_t> storage_;
};

}  // namespace shapedex::kernels::cpu
