// The single-threaded kernels of one instruction set that make and match compact codes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/cpu/code_plan.h"
#include "kernels/cpu/cpu.h"
#include "kernels/portable.h"

namespace shapedex::kernels::cpu {

inline constexpr std::size_t kMaxCodeLanes = 32;

/// Some rows, to be compared with one packed block of columns.
struct CodeTile {
  const std::int32_t* queries;
  std::size_t rows;
  /// A row is wanted if a square is at most its own bound or that column's.
  const std::int32_t* row_bounds;
  const std::int32_t* column_bounds;
  std::int32_t* squares;  ///< [row][lane], valid for the wanted rows.
  std::uint32_t* wanted;
};

/// Asks for the next block's records, a few lines at each step of the work on this one. Asking for
/// all at once would stall the processor, and one query would take reading and matching in turn.
class RecordPrefetcher {
 public:
  RecordPrefetcher(std::span<const std::int8_t* const> records, code::Range bytes)
      : record_(records.data()),
        end_(record_ + records.size()),
        bytes_(bytes),
        offset_(bytes.begin) {}

  SHAPEDEX_FORMULA void fetch(std::size_t lines) {
    constexpr std::size_t kLine = 64;
    if (record_ == end_) return;
    const std::int8_t* const record = *record_;
    SHAPEDEX_UNROLL
    for (std::size_t line = 0; line < lines; ++line)
      __builtin_prefetch(record + std::min(offset_ + line * kLine, bytes_.end - 1));
    offset_ += lines * kLine;
    if (offset_ < bytes_.end) return;
    __builtin_prefetch(record + bytes_.end - 1);
    ++record_;
    offset_ = bytes_.begin;
  }

  void finish() {
    while (record_ != end_) fetch(4);
  }

 private:
  const std::int8_t* const* record_;
  const std::int8_t* const* end_;
  code::Range bytes_;
  std::size_t offset_;
};

struct CodeKernels {
  std::size_t lanes;  ///< Columns in a block.
  std::size_t group;  ///< For the plan.

  /// Fills `lanes * plan.packed_bytes()` bytes, aligned to a cache line, from 1 to `lanes` models.
  /// The last one is repeated.
  void (*pack)(const CodePlan& plan, code::Models models, std::int32_t* block,
               RecordPrefetcher& ahead);
  /// Returns how many rows are wanted.
  std::size_t (*match)(const CodePlan& plan, const std::int32_t* block, const CodeTile& tile,
                       RecordPrefetcher& ahead);
  /// The code of one pose.
  void (*project)(const code::Projection& projection, const double* sums, std::int8_t* out);
};

const CodeKernels& code_kernels(InstructionSet set);

}  // namespace shapedex::kernels::cpu
