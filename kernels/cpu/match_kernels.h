// The single-threaded matchers of one instruction set.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/backend.h"
#include "kernels/cpu/cpu.h"
#include "kernels/cpu/match_plan.h"
#include "kernels/cpu/permuted_row.h"

namespace shapedex::kernels::cpu {

/// A rectangle of a distance matrix.
struct Tile {
  std::size_t row_begin, row_end, column_begin, column_end;
};

enum class Precision {
  kExact,
  kLowerBound  ///< May fall short by a few percent, for twice the speed.
};

struct MatchKernels {
  /// Adds one channel to a tile of `matrix`. Of a symmetric one, it may skip the upper triangle.
  void (*match)(const MatchChannel&, const MatchPlan&, Precision, const Tile&, float* matrix);
  /// `values` are one pose, and must outlast `row`.
  void (*permute)(const Symmetry&, const std::uint16_t* values, PermutedRow& row);
  /// Replaces the limit in `l1` for each of `columns`, whose pose starts at `offset`, by its
  /// distance from the row, in fixed-point steps. One beyond its limit may come out too low, though
  /// still beyond.
  void (*match_row)(const PermutedRow& row, DescriptorList columns, std::size_t offset,
                    std::int32_t* l1);
};

const MatchKernels& match_kernels(InstructionSet set);

}  // namespace shapedex::kernels::cpu
