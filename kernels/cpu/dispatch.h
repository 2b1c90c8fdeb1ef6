// Picks a function's version for an instruction set. Highway's own dispatch needs its shared
// library, which calibrates a timer as it loads. In version 1.0.3 that adds 4.5 ms to the start of
// every process, where a whole `query` of 240 models takes 15 ms.
#pragma once

#include <hwy/detect_targets.h>

#include <type_traits>

#include "kernels/cpu/cpu.h"

namespace shapedex::kernels::cpu {

/// Whether the processor can add four products of bytes to each lane of this set's vectors at once.
bool has_vnni(InstructionSet set);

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
