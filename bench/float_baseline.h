// What a careful float32 Inv-L1 achieves: register tiles, all cores, half of the matrix.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/symmetry.h"

namespace shapedex::bench {

/// `descriptors` is [model][bin], each summing to 1. Fills the lower triangle of
/// `out[model][model]` from `start_row`, a multiple of 8, and its mirror image.
void float_inv_l1(const kernels::Symmetry& symmetry, std::span<const float> descriptors,
                  std::size_t start_row, std::span<float> out);

/// The baseline's minimum and addition on one core, from registers alone. Returns the number of
/// comparisons made.
std::uint64_t run_float_peak();

}  // namespace shapedex::bench
