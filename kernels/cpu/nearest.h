#pragma once

#include "kernels/cpu/simd.h"

namespace shapedex::kernels::cpu {

/// Backend::nearest: bounds for all pairs, then exact distances in rising order of bound.
SearchResult nearest(const SimdKernels& simd, const Search& search);

}  // namespace shapedex::kernels::cpu
