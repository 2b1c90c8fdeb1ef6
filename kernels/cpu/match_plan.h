#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/symmetry.h"

namespace shapedex::kernels::cpu {

/// The comparisons of Inv-L1 with the repeats taken out. A bin on a mirror plane goes to the same
/// place under two transforms, and one on a diagonal under six. Bins that the same transforms leave
/// in place are therefore compared once for each distinct image, and the partial sum is credited
/// to every transform that shares it: 32,768 comparisons for the paper's 48 x 1,024.
struct MatchPlan {
  struct Pass {
    std::size_t first;                     ///< Where its bins start in `order`.
    std::vector<std::uint16_t> images;     ///< Where each of them goes.
    std::vector<std::uint8_t> transforms;  ///< The transforms that take them there.
  };

  std::vector<std::uint16_t> order;  ///< All bins, those of a pass side by side.
  std::vector<Pass> passes;
};

MatchPlan plan_match(const Symmetry& symmetry);

}  // namespace shapedex::kernels::cpu
