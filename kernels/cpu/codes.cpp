#include "kernels/cpu/codes.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <limits>

#include "kernels/cpu/code_kernels.h"
#include "kernels/cpu/scratch.h"
#include "kernels/math/code.h"

namespace shapedex::kernels::cpu {
namespace {

// A task's queries stay in the second-level cache, and a block of columns in the first.
constexpr std::size_t kCodeTaskRows = 128;
// Rows that are queries at once: about 10 MB.
constexpr std::size_t kCodeStripRows = 16 * kCodeTaskRows;

constexpr auto kNoBounds = [] {
  std::array<std::int32_t, std::max(kCodeTaskRows, kMaxCodeLanes)> bounds{};
  bounds.fill(std::numeric_limits<std::int32_t>::max());
  return bounds;
}();

// Packs the first block of `models` and matches it, with the next one on its way. Returns how many
// rows are wanted.
std::size_t match_first_block(const CodeKernels& simd, const CodePlan& plan, code::Models models,
                              const CodeTile& tile) {
  thread_local Scratch<std::int32_t> scratch;
  std::int32_t* const block = scratch.reserve(simd.lanes * plan.packed_bytes() / sizeof *block);
  const std::size_t count = std::min(simd.lanes, models.size());
  RecordPrefetcher ahead(models.records.subspan(count, std::min(simd.lanes, models.size() - count)),
                         plan.read_bytes());
  simd.pack(plan, models.part({0, count}), block, ahead);
  const std::size_t wanted = simd.match(plan, block, tile, ahead);
  ahead.finish();
  return wanted;
}

// Some rows, which meet some columns a block at a time.
class CodeTask {
 public:
  CodeTask(const CodeKernels& simd, const CodePlan& plan, const std::int32_t* queries,
           code::Range rows, code::Range columns)
      : rows(rows), columns(columns), simd_(simd), plan_(plan), queries_(queries) {}

  // Returns the wanted rows, counted from the first.
  std::span<const std::uint32_t> match(code::Models models, code::Range block,
                                       const std::int32_t* row_bounds,
                                       const std::int32_t* column_bounds) {
    return std::span(wanted_).first(match_first_block(
        simd_, plan_, models.part({block.begin, columns.end}),
        {queries_, rows.size(), row_bounds, column_bounds, squares_.data(), wanted_.data()}));
  }

  [[nodiscard]] code::Range block_at(std::size_t column) const {
    return {column, std::min(column + simd_.lanes, columns.end)};
  }
  [[nodiscard]] const std::int32_t* squares(std::size_t row) const {
    return &squares_[row * simd_.lanes];
  }

  const code::Range rows, columns;

 private:
  const CodeKernels& simd_;
  const CodePlan& plan_;
  const std::int32_t* queries_;
  alignas(64) std::array<std::int32_t, kCodeTaskRows * kMaxCodeLanes> squares_;
  std::array<std::uint32_t, kCodeTaskRows> wanted_;
};

class PreparedCodes final : public code::Prepared {
 public:
  PreparedCodes(const CodeKernels& simd, const code::Metric& metric, code::Models models)
      : Prepared(metric, models), simd_(simd), plan_(metric, simd.group) {}

  void distances(code::Models rows, code::Range columns, float* out,
                 std::size_t stride) const override {
    const code::Models same = models().part(columns);
    const bool is_symmetric = std::ranges::equal(rows.records, same.records) &&
                              std::ranges::equal(rows.mirrored, same.mirrored);
    for_each_task({rows, columns.begin, columns, is_symmetric}, [&](CodeTask& task) {
      const float scale = metric().scale;
      for (code::Range block = task.block_at(task.columns.begin); block.size() > 0;
           block = task.block_at(block.end)) {
        task.match(models(), block, kNoBounds.data(), kNoBounds.data());
        const std::size_t first = block.begin - columns.begin;
        float* const tile = out + task.rows.begin * stride + first;
        for (std::size_t row = 0; row < task.rows.size(); ++row) {
          const std::int32_t* const squares = task.squares(row);
          for (std::size_t lane = 0; lane < block.size(); ++lane)
            tile[row * stride + lane] = math::code_distance(scale, squares[lane]);
        }
        if (!is_symmetric || first >= task.rows.begin) continue;
        for (std::size_t lane = 0; lane < block.size(); ++lane) {
          float* const transposed = out + (first + lane) * stride + task.rows.begin;
          const std::int32_t* const squares = task.squares(0) + lane;
          for (std::size_t row = 0; row < task.rows.size(); ++row)
            transposed[row] = math::code_distance(scale, squares[row * simd_.lanes]);
        }
      }
    });
  }

  void offer(const code::Pass& pass, code::Shortlists& lists) const override {
    for_each_task(pass, [&](CodeTask& task) {
      const std::size_t first_row = pass.first_row + task.rows.begin;
      std::array<std::int32_t, kCodeTaskRows> row_bounds{};
      std::array<std::int32_t, kMaxCodeLanes> column_bounds{};
      for (std::size_t row = 0; row < task.rows.size(); ++row)
        row_bounds[row] = math::square_of(lists.bound(first_row + row));
      for (code::Range block = task.block_at(task.columns.begin); block.size() > 0;
           block = task.block_at(block.end)) {
        for (std::size_t lane = 0; pass.is_mutual && lane < block.size(); ++lane)
          column_bounds[lane] = math::square_of(lists.bound(block.begin + lane));
        for (const std::uint32_t wanted :
             task.match(models(), block, row_bounds.data(), column_bounds.data())) {
          const std::size_t row = first_row + wanted;
          const std::size_t end = pass.is_mutual ? std::min(block.end, row) : block.end;
          for (std::size_t column = block.begin; column < end; ++column) {
            const std::int32_t square = task.squares(wanted)[column - block.begin];
            lists.offer(row, math::code_key(square, column));
            if (pass.is_mutual) lists.offer(column, math::code_key(square, row));
          }
          row_bounds[wanted] = math::square_of(lists.bound(row));
        }
      }
    });
  }

  [[nodiscard]] std::array<std::size_t, 2> pass_size() const override {
    return {kCodeStripRows, 8 * kCodeStripRows};
  }

 private:
  // A task's rows are counted within the pass. In a mutual pass, its columns end where its rows do.
  template <class Work>
  void for_each_task(const code::Pass& pass, const Work& work) const {
    const std::size_t count = pass.rows.size();
    if (count == 0 || pass.columns.size() == 0) return;
    const std::size_t query_size = plan_.query_size();
    const auto queries = std::make_unique_for_overwrite<std::int32_t[]>(
        std::min(count, kCodeStripRows) * query_size);
    // About half a millisecond's work.
    const std::size_t width = count < kCodeTaskRows / 8 ? 4096 : 512;
    const std::size_t across = (pass.columns.size() + width - 1) / width;
    for (std::size_t first = 0; first < count; first += kCodeStripRows) {
      const std::size_t end = std::min(count, first + kCodeStripRows);
      const auto query = [&](std::size_t row) { return &queries[(row - first) * query_size]; };
      tbb::parallel_for(first, end, [&](std::size_t row) {
        plan_.write_query(pass.rows.records[row], pass.rows.is_mirrored(row), query(row));
      });
      const std::size_t down = (end - first + kCodeTaskRows - 1) / kCodeTaskRows;
      tbb::parallel_for(std::size_t{0}, down * across, [&](std::size_t number) {
        const std::size_t row = first + number / across * kCodeTaskRows;
        const code::Range rows{row, std::min(end, row + kCodeTaskRows)};
        const std::size_t column = pass.columns.begin + number % across * width;
        std::size_t column_end = std::min(pass.columns.end, column + width);
        if (pass.is_mutual) column_end = std::min(column_end, pass.first_row + rows.end);
        if (column >= column_end) return;
        CodeTask task(simd_, plan_, query(row), rows, {column, column_end});
        work(task);
      });
    }
  }

  const CodeKernels& simd_;
  CodePlan plan_;
};

class CpuCodes final : public code::Backend {
 public:
  explicit CpuCodes(InstructionSet set) : simd_(code_kernels(set)) {}

  [[nodiscard]] std::size_t prepared_bytes(const code::Metric& /*metric*/,
                                           std::size_t /*models*/) const override {
    return 0;
  }

  std::unique_ptr<code::Prepared> prepare(const code::Metric& metric,
                                          code::Models models) override {
    return std::make_unique<PreparedCodes>(simd_, metric, models);
  }

 private:
  const CodeKernels& simd_;
};

}  // namespace

std::unique_ptr<code::Backend> make_code_backend(InstructionSet set) {
  return std::make_unique<CpuCodes>(set);
}

CodeQuery::CodeQuery(const code::Metric& metric, InstructionSet set)
    : simd_(code_kernels(set)),
      plan_(metric, simd_.group),
      scale_(metric.scale),
      query_(plan_.query_size()) {}

void CodeQuery::set(const std::int8_t* record, bool is_mirrored) {
  plan_.write_query(record, is_mirrored, query_.data());
}

void CodeQuery::distances(code::Models others, float* out) const {
  std::array<std::int32_t, kMaxCodeLanes> squares{};
  std::uint32_t wanted = 0;
  RecordPrefetcher(others.records.first(std::min(simd_.lanes, others.size())), plan_.read_bytes())
      .finish();
  for (std::size_t first = 0; first < others.size(); first += simd_.lanes) {
    match_first_block(
        simd_, plan_, others.part({first, others.size()}),
        {query_.data(), 1, kNoBounds.data(), kNoBounds.data(), squares.data(), &wanted});
    for (std::size_t lane = 0; lane < std::min(simd_.lanes, others.size() - first); ++lane)
      out[first + lane] = math::code_distance(scale_, squares[lane]);
  }
}

std::size_t CodeQuery::lanes() const { return simd_.lanes; }

}  // namespace shapedex::kernels::cpu
