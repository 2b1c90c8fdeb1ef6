// Compiles the matchers once for each instruction set, and picks one at run time.
#include "kernels/cpu/match_kernels.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "kernels/cpu/dispatch.h"
#include "kernels/math/distance.h"
#include "kernels/octahedron.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/match_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace shapedex::kernels::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "kernels/cpu/lanes-inl.h"
#include "kernels/cpu/layers-inl.h"
#include "kernels/cpu/match_row-inl.h"
#include "kernels/cpu/match_pack-inl.h"
#include "kernels/cpu/match-inl.h"
// clang-format on

}  // namespace

const MatchKernels* matchers() {
  static const MatchKernels table{match, permute, match_row};
  return &table;
}

}  // namespace shapedex::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shapedex::kernels::cpu {

const MatchKernels& match_kernels(InstructionSet set) { return *SHAPEDEX_FOR_SET(matchers, set)(); }

}  // namespace shapedex::kernels::cpu
#endif
