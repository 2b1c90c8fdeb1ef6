// Squared distances of compact codes on int8 tensor cores.
//
// The three half turns about the axes only change signs, and sort the values of a pose into four
// classes: the triples of even kinds, and each axis of those of odd kinds. Sums and differences of
// the classes' dot products give four transforms at once, so 12 passes of turned rows give all 48.
//
// A warp owns 32 columns and takes 32 rows at a time. It keeps one pose of its columns in registers
// while the turned rows stream past through the first-level cache, which a block's warps share.
// Warps never wait for each other. Bound by the tensor cores and the integer pipe together.
#pragma once

#include "kernels/cuda/code_pack.cuh"
#include "kernels/cuda/code_sink.cuh"

namespace shapedex::kernels::cuda {

// Of 8 to 16 warps with 32 to 64 columns each, this was fastest on an H100.
inline constexpr unsigned kCodeWarps = 12;
inline constexpr unsigned kCodeThreads = kCodeWarps * kWarp;
inline constexpr unsigned kCodeGroups = kCodeSide / kCodeGroup;
inline constexpr unsigned kCodeBlockRows = 4 * kCodeSide;
/// Blocks that run together share so many turned rows, which then stay in the second-level cache.
inline constexpr unsigned kCodeStripRows = 16 * kCodeBlockRows;

/// The steps that the shipped code takes. Smaller codes are padded to them.
inline constexpr unsigned kTunedEvenSteps = 3;
inline constexpr unsigned kTunedOddSteps = 2;

struct CodeProblem {
  CodeSteps steps;
  PackedView rows, columns;
  unsigned row_count, first_row;  ///< As in a code::Pass.
  unsigned column_begin, column_end;
  bool is_mutual;
};

/// Each thread has 32 pairs of a warp's tile, and keeps a number for each in shared memory. In slot
/// `8 * q + 4 * m + i` is entry i of the product of row group q and column groups 2m and 2m + 1.
struct CodeSlots {
  int values[kCodeSide][kCodeThreads];

  static __device__ unsigned row(unsigned slot) {
    return slot / 8 * kCodeGroup + 2 * (threadIdx.x % 4) + slot % 2;
  }
  static __device__ unsigned column(unsigned slot) {
    return slot % 8 / 2 * kCodeGroup + threadIdx.x % kWarp / 4;
  }
  static __device__ int& at(unsigned slot) {
    return shared_memory<CodeSlots>().values[slot][threadIdx.x];
  }
};

__device__ __forceinline__ uint2 step_of(const uint4& chunk, unsigned step) {
  return step % 2 == 0 ? uint2{chunk.x, chunk.y} : uint2{chunk.z, chunk.w};
}

/// Raises `best` to the greatest dot products of one pass. `columns(m, step)` and `rows(step)`
/// give this lane's bytes.
template <unsigned StepsUnrolled, class Columns, class Rows>
__device__ __forceinline__ void match_pass(unsigned even_steps, unsigned odd_steps, bool may_turn,
                                           const Columns& columns, const Rows& rows,
                                           int (&best)[8]) {
#pragma unroll
  for (unsigned m = 0; m < 2; ++m) {
    int sums[4][4] = {};  // Of the classes 0, 0 and 1, 2, and 2 and 3.
#pragma unroll
    for (unsigned c = 0; c < 4; ++c) {
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) sums[c][i] = c % 2 == 0 ? 0 : sums[c & 2][i];
      const unsigned end = even_steps + c * odd_steps;
#pragma unroll StepsUnrolled
      for (unsigned step = c == 0 ? 0 : end - odd_steps; step < end; ++step)
        multiply_bytes(sums[c], columns(m, step), rows(step));
    }
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
      int& most = best[4 * m + i];
      most = max(most, sums[1][i] + (may_turn ? abs(sums[3][i]) : sums[3][i]));
      if (may_turn)
        most = max(most, 2 * sums[0][i] - sums[1][i] + abs(2 * sums[2][i] - sums[3][i]));
    }
  }
}

/// Leaves in the slots the least squares of the triples, over the poses up to this one. The tuned
/// form is for the tuned steps and an even number of passes; the other reads all from memory.
template <bool IsTuned>
__device__ __forceinline__ void match_pose(const CodeProblem& problem, unsigned pose, unsigned row,
                                           unsigned column) {
  constexpr unsigned kChunks = CodeSteps{kTunedEvenSteps, kTunedOddSteps}.chunks();
  const CodeSteps& steps = problem.steps;
  const unsigned chunks = IsTuned ? kChunks : steps.chunks();
  const uint4* const columns = problem.columns.triples_at(pose, column, chunks);
  const uint4* next = problem.rows.triples_at(pose, row, steps.passes * chunks);
  uint4 kept[2][2 * kChunks];
  uint4 coming[kChunks];
  if constexpr (IsTuned) {
#pragma unroll
    for (unsigned i = 0; i < 4 * kChunks; ++i)
      kept[i / (2 * kChunks)][i % (2 * kChunks)] = columns[i * kWarp];
#pragma unroll
    for (unsigned i = 0; i < kChunks; ++i) coming[i] = next[i * kWarp];
  }
#pragma unroll 1
  for (unsigned q = 0; q < kCodeGroups; ++q) {
    int best[8];
#pragma unroll
    for (int& most : best) most = INT32_MIN;
    if constexpr (IsTuned) {
      // Two to a round, so that the two sets of rows trade places without being copied.
#pragma unroll 1
      for (unsigned round = 0; round < steps.passes / 2; ++round) {
#pragma unroll
        for (unsigned pass = 0; pass < 2; ++pass) {
          next += kChunks * kWarp;
          uint4 rows[kChunks];
#pragma unroll
          for (unsigned i = 0; i < kChunks; ++i) {
            rows[i] = coming[i];
            coming[i] = next[i * kWarp];
          }
          match_pass<kTunedEvenSteps>(
              kTunedEvenSteps, kTunedOddSteps, true,
              [&](unsigned m, unsigned step) { return kept[m][step]; },
              [&](unsigned step) { return step_of(rows[step / 2], step); }, best);
        }
      }
    } else {
      for (unsigned pass = 0; pass < steps.passes; ++pass, next += chunks * kWarp) {
        match_pass<1>(
            steps.even, steps.odd, steps.passes > 1,
            [&](unsigned m, unsigned step) { return columns[(2 * m * chunks + step) * kWarp]; },
            [&](unsigned step) {
              return reinterpret_cast<const uint2*>(next + step / 2 * kWarp)[step % 2];
            },
            best);
      }
    }
#pragma unroll
    for (unsigned i = 0; i < 8; ++i) {
      const unsigned slot = 8 * q + i;
      const int square = problem.rows.norm(1 + pose, row + CodeSlots::row(slot)) +
                         problem.columns.norm(1 + pose, column + CodeSlots::column(i)) -
                         2 * best[i];
      CodeSlots::at(slot) = pose == 0 ? square : min(square, CodeSlots::at(slot));
    }
  }
}

/// Adds the invariant values' squares to the slots. Returns a bit for each that the sink may want.
__device__ __forceinline__ unsigned finish_squares(const CodeProblem& problem, const CodeSink& sink,
                                                   unsigned row, unsigned column) {
  const unsigned chunks = problem.steps.invariant_chunks;
  const uint4* const rows = problem.rows.invariants_at(row, chunks);
  const uint4* const columns = problem.columns.invariants_at(column, chunks);
  int sums[kCodeGroups][2][4] = {};
#pragma unroll 1
  for (unsigned chunk = 0; chunk < chunks; ++chunk) {
    uint4 of_rows[kCodeGroups];
    uint4 of_columns[2][2];
#pragma unroll
    for (unsigned i = 0; i < kCodeGroups; ++i) {
      of_rows[i] = rows[(i * chunks + chunk) * kWarp];
      of_columns[i / 2][i % 2] = columns[(2 * (i / 2 * chunks + chunk) + i % 2) * kWarp];
    }
#pragma unroll
    for (unsigned i = 0; i < 4 * kCodeGroups; ++i) {
      const unsigned step = i / 8;
      const unsigned q = i / 2 % kCodeGroups;
      const unsigned m = i % 2;
      multiply_bytes(sums[q][m], of_columns[m][step], step_of(of_rows[q], step));
    }
  }

  int column_bounds[kCodeGroups];
  unsigned inside = 0;
#pragma unroll
  for (unsigned group = 0; group < kCodeGroups; ++group) {
    const unsigned place = column + CodeSlots::column(2 * group) - problem.column_begin;
    const bool is_inside = place < problem.column_end - problem.column_begin;
    column_bounds[group] =
        is_inside && problem.is_mutual ? sink.bound(sink.column_lists, place) : -1;
    inside |= is_inside ? 0x03030303U << 2 * group : 0;
  }
  unsigned wanted = 0;
#pragma unroll
  for (unsigned r = 0; r < 2 * kCodeGroups; ++r) {
    const unsigned first_slot = r / 2 * 8 + r % 2;
    const unsigned own_row = row + CodeSlots::row(first_slot);
    const bool is_inside = own_row < problem.row_count;
    const int row_bound = is_inside ? sink.bound(sink.row_lists, own_row) : -1;
    const int row_norm = problem.rows.norm(0, own_row);
    inside &= is_inside ? ~0U : ~(0x55U << first_slot);
#pragma unroll
    for (unsigned group = 0; group < kCodeGroups; ++group) {
      const unsigned slot = first_slot + 2 * group;
      const int square = (problem.steps.poses > 0 ? CodeSlots::at(slot) : 0) + row_norm +
                         problem.columns.norm(0, column + CodeSlots::column(slot)) -
                         2 * sums[slot / 8][slot / 4 % 2][slot % 4];
      CodeSlots::at(slot) = square;
      wanted |= square <= max(row_bound, column_bounds[group]) ? 1U << slot : 0;
    }
  }
  return wanted & inside;
}

/// Blocks are numbered by rows within a strip, by columns, and by strips.
template <bool IsTuned>
__global__ void __launch_bounds__(kCodeThreads, 1) match_codes(CodeProblem problem, CodeSink sink) {
  const unsigned column =
      (problem.column_begin / kCodeSide + blockIdx.y * kCodeWarps + threadIdx.x / kWarp) *
      kCodeSide;
  if (column >= problem.column_end) return;
  const unsigned first = blockIdx.z * kCodeStripRows + blockIdx.x * kCodeBlockRows;
#pragma unroll 1
  for (unsigned row = first; row < min(first + kCodeBlockRows, problem.row_count);
       row += kCodeSide) {
    if (problem.is_mutual && column >= problem.first_row + row + kCodeSide) continue;
#pragma unroll 1
    for (unsigned pose = 0; pose < problem.steps.poses; ++pose)
      match_pose<IsTuned>(problem, pose, row, column);
    for (unsigned wanted = finish_squares(problem, sink, row, column); wanted != 0;
         wanted &= wanted - 1) {
      const unsigned slot = __ffs(wanted) - 1;
      const CodePair pair{problem.first_row + row + CodeSlots::row(slot),
                          column + CodeSlots::column(slot), CodeSlots::at(slot)};
      if (!problem.is_mutual || pair.column < pair.row)
        sink.take(pair, pair.row - problem.first_row, pair.column - problem.column_begin);
    }
    __syncwarp();
  }
}

}  // namespace shapedex::kernels::cuda
