// The CPU back end: Highway for the lanes, oneTBB for the cores.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/backend.h"

namespace shapedex::kernels::cpu {

/// One of Highway's target bits.
using InstructionSet = std::int64_t;

/// What both this build and this processor have, widest first.
std::vector<InstructionSet> instruction_sets();

/// Runs in the caller's oneTBB arena.
std::unique_ptr<Backend> make_backend(InstructionSet set = instruction_sets().front());

}  // namespace shapedex::kernels::cpu
