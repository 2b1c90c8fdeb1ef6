#pragma once

#include "kernels/cpu/checked_search.h"
#include "kernels/cpu/match_kernels.h"

namespace shapedex::kernels::cpu {

/// Backend::nearest: bounds for all pairs, then exact distances in rising order of bound.
SearchResult nearest(const MatchKernels& simd, const Search& search, const ColumnChecks& checks);

}  // namespace shapedex::kernels::cpu
