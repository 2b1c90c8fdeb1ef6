#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/symmetry.h"

namespace shapedex::kernels::cpu {

/// The bins that one 64-bit lane compares at once.
inline constexpr std::size_t kOctet = 8;

/// The comparisons of Inv-L1 with the repeats taken out. A bin on a mirror plane goes to the same
/// place under two transforms, and one on a diagonal under six. Bins that the same transforms leave
/// in place are therefore compared once for each distinct image, and the partial sum is credited
/// to every transform that shares it: about 33,000 comparisons for the paper's 48 x 1,024.
///
/// Lists of bins are padded to whole octets with the bin after the last, which holds zero.
struct MatchPlan {
  struct Pass {
    std::size_t first_octet;  ///< In `order`.
    std::size_t octets;
    std::vector<std::uint8_t> transforms;  ///< Those that it stands for.
  };

  std::vector<Pass> passes;
  std::vector<std::uint16_t> order;      ///< All bins, those of a pass side by side.
  std::vector<std::uint16_t> images;     ///< Pass after pass, where its bins go.
  std::vector<std::uint16_t> preimages;  ///< [bin][transform]: the bin that goes there.
};

MatchPlan plan_match(const Symmetry& symmetry);

/// Each of `transforms()` is a turn combined with a cycle, and each rotation a turn combined with
/// one of the first three cycles. These are their numbers there.
struct Factors {
  std::array<std::size_t, kOctet> turns;  ///< The rotations that keep the z axis in line.
  std::array<std::size_t, 6> cycles;      ///< Of the axes; the last three also negate them all.
  std::array<std::size_t, 6> uncycles;    ///< Their inverses.
};

const Factors& factors();

}  // namespace shapedex::kernels::cpu
