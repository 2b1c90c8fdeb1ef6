// Benchmarks of compact codes, on random records.
#pragma once

#include <memory>

#include "kernels/backend.h"
#include "kernels/code/code.h"

namespace shapedex::bench {

/// About those of the `default` preset: 704 bytes.
inline constexpr kernels::code::Sizes kCodeSizes{{28, 28, 1, 15, 3, 15, 0, 6}, 128};

/// Registers them with Google Benchmark.
void add_code_benchmarks(const std::shared_ptr<kernels::Backend>& backend, bool is_gpu);
/// Those that only the CPU has, on its widest instruction set.
void add_cpu_code_benchmarks();

}  // namespace shapedex::bench
