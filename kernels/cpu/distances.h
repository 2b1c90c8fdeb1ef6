#pragma once

#include <span>

#include "kernels/cpu/checked_search.h"
#include "kernels/cpu/match_kernels.h"

namespace shapedex::kernels::cpu {

/// Backend::distances, in tiles spread over the cores.
void distances(const MatchKernels& simd, std::span<const MatchChannel> channels,
               Precision precision, std::span<float> out, const ColumnCheck& check = {});

}  // namespace shapedex::kernels::cpu
