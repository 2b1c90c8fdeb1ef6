#pragma once

#include <span>

#include "kernels/cpu/match_kernels.h"

namespace shapedex::kernels::cpu {

/// Backend::distances, in tiles spread over the cores.
void distances(const MatchKernels& simd, std::span<const MatchChannel> channels,
               Precision precision, std::span<float> out);

}  // namespace shapedex::kernels::cpu
