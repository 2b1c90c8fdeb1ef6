#pragma once

#include <memory>

#include "kernels/context_backend.h"
#include "kernels/cpu/cpu.h"

namespace shapedex::kernels::cpu {

/// Runs in the caller's oneTBB arena, a pair to a thread.
std::unique_ptr<contexts::Backend> make_context_backend(InstructionSet set);

}  // namespace shapedex::kernels::cpu
