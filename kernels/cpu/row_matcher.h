#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/cpu/match_kernels.h"

namespace shapedex::kernels::cpu {

/// One channel of one row, in each of its poses, ready to meet other models as they lie.
class RowMatcher {
 public:
  explicit RowMatcher(const MatchKernels& simd) : simd_(&simd) {}

  void assign(const MatchChannel& channel, std::size_t row) {
    const Symmetry& symmetry = *channel.symmetry;
    for (std::size_t pose = 0; pose < symmetry.poses; ++pose)
      simd_->permute(symmetry, channel.rows[row] + pose * symmetry.bins, poses_[pose]);
  }

  /// MatchKernels::match_row in one pose.
  void match(std::size_t pose, DescriptorList columns, std::int32_t* l1) const {
    simd_->match_row(poses_[pose], columns, pose * poses_[pose].bins, l1);
  }

 private:
  const MatchKernels* simd_;
  std::array<PermutedRow, kVisiblePoses> poses_;
};

}  // namespace shapedex::kernels::cpu
