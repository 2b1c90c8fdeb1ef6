#pragma once

#include <cstdint>

#include "kernels/portable.h"

namespace shapedex::kernels::math {

/// L1(a, b) from sum(a), sum(b) and sum(min(a, b)).
SHAPEDEX_FORMULA std::int32_t l1_from_overlap(std::int32_t sum_a, std::int32_t sum_b,
                                              std::int32_t overlap) {
  return sum_a + sum_b - 2 * overlap;
}

/// Adds one channel to a distance. The product of 24 and 17 bits is exact in double, so the result
/// is the same whether or not a compiler fuses the multiplication and the addition.
SHAPEDEX_FORMULA float add_channel(float distance, float unit, std::int32_t l1) {
  return static_cast<float>(static_cast<double>(distance) + static_cast<double>(unit) * l1);
}

}  // namespace shapedex::kernels::math
