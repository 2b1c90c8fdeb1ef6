// Compiles the kernels of compact codes once for each instruction set, and picks one at run time.
#include "kernels/cpu/code_kernels.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "kernels/cpu/dispatch.h"
#include "kernels/cpu/scratch.h"
#include "kernels/math/code.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/code_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shapedex::kernels::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "kernels/cpu/byte_products-inl.h"
#include "kernels/cpu/code_pack-inl.h"
#include "kernels/cpu/code_match-inl.h"
#include "kernels/cpu/code_project-inl.h"
// clang-format on

template <class Products>
const CodeKernels* code_table() {
  static const CodeKernels table{Products::kLanes, sizeof(typename Products::Lane),
                                 pack_codes<Products>, match_codes<Products>, project_pose};
  return &table;
}

}  // namespace

const CodeKernels* code_matchers([[maybe_unused]] bool has_vnni) {
#if SHAPEDEX_HAS_PAIR_PRODUCTS && HWY_TARGET <= HWY_AVX2
  if (has_vnni) return code_table<VnniProducts>();
#endif
  return code_table<UsualProducts>();
}

}  // namespace shapedex::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shapedex::kernels::cpu {

const CodeKernels& code_kernels(InstructionSet set) {
  return *SHAPEDEX_FOR_SET(code_matchers, set)(has_vnni(set));
}

}  // namespace shapedex::kernels::cpu
#endif
