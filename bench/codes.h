// Benchmarks of compact codes, on random records.
#pragma once

#include <memory>

#include "kernels/backend.h"
#include "kernels/code/code.h"

namespace shapedex::bench {

/// Those of the `default` preset: 768 bytes.
inline constexpr kernels::code::Sizes kCodeSizes{{26, 30, 2, 15, 4, 15, 0, 4}, 192};

/// Registers them with Google Benchmark.
void add_code_benchmarks(const std::shared_ptr<kernels::Backend>& backend, bool is_gpu);
/// Those that only the CPU has, on its widest instruction set.
void add_cpu_code_benchmarks();

}  // namespace shapedex::bench
