#pragma once

#include <span>

#include "kernels/cpu/simd.h"

namespace shapedex::kernels::cpu {

/// Backend::distances, in tiles spread over the cores.
void distances(const SimdKernels& simd, std::span<const MatchChannel> channels,
               std::span<float> out);

}  // namespace shapedex::kernels::cpu
