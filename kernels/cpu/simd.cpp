// Compiles the *-inl.h files once for each instruction set, and picks one at run time.
#include "kernels/cpu/simd.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <type_traits>

#include "kernels/cpu/dispatch.h"
#include "kernels/cpu/flush_denormals.h"
#include "kernels/cpu/scratch.h"
#include "kernels/octahedron.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace shapedex::kernels::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "kernels/cpu/lanes-inl.h"
#include "kernels/math/formulas-inl.h"
#include "kernels/cpu/corners-inl.h"
#include "kernels/cpu/surface-inl.h"
#include "kernels/cpu/curvature-inl.h"
#include "kernels/cpu/draw-inl.h"
#include "kernels/cpu/samples-inl.h"
#include "kernels/cpu/gauss-inl.h"
#include "kernels/cpu/truncated_gauss-inl.h"
// clang-format on

}  // namespace

const SimdKernels* kernels() {
  static const SimdKernels table{HWY_TARGET == HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET),
                                 moments,
                                 posed_sums<Extents>,
                                 posed_sums<AxisSums>,
                                 posed_sums<Harmonics>,
                                 shape_indices,
                                 sources,
                                 draw,
                                 samples,
                                 stretched,
                                 gaussian_sums};
  return &table;
}

}  // namespace shapedex::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shapedex::kernels::cpu {

const SimdKernels& simd_kernels(InstructionSet set) { return *SHAPEDEX_FOR_SET(kernels, set)(); }

}  // namespace shapedex::kernels::cpu
#endif
