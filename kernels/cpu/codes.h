// Compact codes on the CPU.
#pragma once

#include <memory>
#include <vector>

#include "kernels/code/backend.h"
#include "kernels/cpu/code_plan.h"
#include "kernels/cpu/cpu.h"

namespace shapedex::kernels::cpu {

struct CodeKernels;

/// Runs in the caller's oneTBB arena.
std::unique_ptr<code::Backend> make_code_backend(InstructionSet set);

/// Compares one model with a few others at a time, as a search of a graph does.
class CodeQuery {
 public:
  explicit CodeQuery(const code::Metric& metric, InstructionSet set = instruction_sets().front());

  /// The record is free to change once this returns.
  void set(const std::int8_t* record, bool is_mirrored = false);

  /// Fills one distance for each. Any number up to `lanes()` costs about the same.
  void distances(code::Models others, float* out) const;
  [[nodiscard]] std::size_t lanes() const;

 private:
  const CodeKernels& simd_;
  CodePlan plan_;
  float scale_;
  std::vector<std::int32_t> query_;
};

}  // namespace shapedex::kernels::cpu
