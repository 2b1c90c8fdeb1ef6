#include "kernels/cpu/dispatch.h"

#if HWY_ARCH_X86
// The C library's view, so that GLIBC_TUNABLES can hide a feature. Its header is written for C.
#define _Bool bool
#include <sys/platform/x86.h>
#endif

namespace shapedex::kernels::cpu {

std::vector<InstructionSet> instruction_sets() {
  std::vector<InstructionSet> sets;
#if HWY_ARCH_X86
  const bool has_sse4 = CPU_FEATURE_ACTIVE(SSE4_2) && CPU_FEATURE_ACTIVE(POPCNT);
  const bool has_avx2 = has_sse4 && CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) &&
                        CPU_FEATURE_ACTIVE(BMI2) && CPU_FEATURE_ACTIVE(F16C);
  const bool has_avx512 = has_avx2 && CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512VL) &&
                          CPU_FEATURE_ACTIVE(AVX512DQ) && CPU_FEATURE_ACTIVE(AVX512BW);
  if (has_avx512) sets.push_back(HWY_AVX3);
  if (has_avx2) sets.push_back(HWY_AVX2);
  if (has_sse4) sets.push_back(HWY_SSE4);
#endif
  // Highway numbers the wider sets lower, and compiles only those above the baseline.
  std::erase_if(sets, [](InstructionSet set) {
    return set >= HWY_STATIC_TARGET || (HWY_TARGETS & set) == 0;
  });
  sets.push_back(HWY_STATIC_TARGET);
  return sets;
}

bool has_vnni([[maybe_unused]] InstructionSet set) {
#if HWY_ARCH_X86
  return set == HWY_AVX3 ? CPU_FEATURE_ACTIVE(AVX512_VNNI)
                         : set == HWY_AVX2 && CPU_FEATURE_ACTIVE(AVX_VNNI);
#else
  return false;
#endif
}

}  // namespace shapedex::kernels::cpu
