#pragma once

#include <hwy/targets.h>

#include "kernels/cpu/cpu.h"

namespace shapedex::kernels::cpu {

/// Not Highway's process-wide choice, so that back ends of several widths can live side by side.
inline std::size_t dispatch_index(InstructionSet set) {
  hwy::ChosenTarget chosen;
  chosen.Update(set);
  return chosen.GetIndex();
}

}  // namespace shapedex::kernels::cpu

/// The version of an exported function for one instruction set.
#if (HWY_TARGETS & (HWY_TARGETS - 1)) == 0
#define SHAPEDEX_FOR_SET(function, set) HWY_STATIC_DISPATCH(function)
#else
#define SHAPEDEX_FOR_SET(function, set) HWY_DISPATCH_TABLE(function)[dispatch_index(set)]
#endif
