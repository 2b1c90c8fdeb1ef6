// Picks a function's version for an instruction set. Highway's own dispatch needs its shared
// library, which spends 5 ms calibrating a timer as it loads, and makes one choice for a process.
#pragma once

#include <hwy/detect_targets.h>

#include <type_traits>

#include "kernels/cpu/cpu.h"

namespace shapedex::kernels::cpu {

/// A version is null where the compiler's own baseline has made it needless.
template <class Function>
Function* version_for(InstructionSet set, Function* baseline, std::type_identity_t<Function*> sse4,
                      std::type_identity_t<Function*> avx2,
                      std::type_identity_t<Function*> avx512) {
  return set == HWY_AVX3 ? avx512 : set == HWY_AVX2 ? avx2 : set == HWY_SSE4 ? sse4 : baseline;
}

}  // namespace shapedex::kernels::cpu

/// For one of `instruction_sets()`.
#define SHAPEDEX_FOR_SET(function, set)                                       \
  version_for(set, &HWY_STATIC_DISPATCH(function), HWY_CHOOSE_SSE4(function), \
              HWY_CHOOSE_AVX2(function), HWY_CHOOSE_AVX3(function))
