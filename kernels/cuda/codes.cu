// Keeps prepared codes on each GPU, and cuts comparisons into launches of code_tile.cuh that fit.
#include <algorithm>
#include <map>
#include <mutex>

#include "kernels/cuda/code_tile.cuh"
#include "kernels/cuda/codes.cuh"

namespace shapedex::kernels::cuda {
namespace {

// Against a million columns they take a third of a second on an H100, and 130 MB once turned.
constexpr std::size_t kLaunchRows = 8 * kCodeStripRows;
constexpr std::size_t kLaunchColumns = std::size_t{1} << 21;
// Distances, or keys of the columns' lists, that one launch brings back.
constexpr std::size_t kLaunchResults = std::size_t{1} << 25;
// A key takes about k / 2 atomic steps to enter a list. Longer lists are left to the host.
constexpr std::size_t kLongestList = 256;
// For the host's lists: room for so many pairs of each row.
constexpr std::size_t kPairsOfARow = 1024;
constexpr unsigned kFillThreads = 256;

using math::CodeKey;

__global__ void __launch_bounds__(kFillThreads)
    fill_lists(const CodeKey* bounds, unsigned k, unsigned keys, CodeKey* lists) {
  const unsigned key = blockIdx.x * kFillThreads + threadIdx.x;
  if (key < keys) lists[key] = bounds[key / k];
}

DeviceArray<CodeKey> lists_at_their_bounds(Stream& stream, const code::Shortlists& lists,
                                           code::Range range, unsigned k) {
  std::vector<CodeKey> bounds(range.size());
  for (std::size_t i = 0; i < bounds.size(); ++i) bounds[i] = lists.bound(range.begin + i);
  const unsigned keys = bounds.size() * k;
  auto filled = stream.allocate<CodeKey>(keys);
  stream.launch(fill_lists, blocks_for(keys, kFillThreads), kFillThreads,
                stream.upload(bounds).get(), k, keys, filled.get());
  return filled;
}

code::Range numbers_of_rows(const code::Pass& pass) {
  return {pass.first_row, pass.first_row + pass.rows.size()};
}

code::Pass part_of_pass(const code::Pass& pass, code::Range rows, code::Range columns) {
  return {pass.rows.part(rows), pass.first_row + rows.begin, columns, pass.is_mutual};
}

// Calls `work(part)` on parts of at most `height` rows, whose widths double from `width` up to
// `widest`. A part is halved if memory runs out, and its columns are if `work` returns false.
template <class Work>
void in_parts_that_fit(const code::Pass& pass, std::size_t height, std::size_t width,
                       std::size_t widest, const Work& work) {
  for (std::size_t row = 0; row < pass.rows.size(); row += height) {
    const code::Range rows{row, std::min(pass.rows.size(), row + height)};
    std::size_t end = pass.columns.end;
    if (pass.is_mutual) end = std::min(end, pass.first_row + rows.end);
    for (std::size_t column = pass.columns.begin, step = width; column < end;
         column += step, step = std::min(2 * step, widest)) {
      const code::Pass part = part_of_pass(pass, rows, {column, std::min(end, column + step)});
      std::size_t fewer_rows = rows.size();
      std::size_t fewer_columns = part.columns.size();
      try {
        if (work(part)) continue;
      } catch (const OutOfDeviceMemory&) {
        if (std::max(fewer_rows, fewer_columns) <= kCodeSide) throw;
        constexpr std::size_t kColumnsToARow = 64;  // That take about as much memory.
        if (fewer_rows > kCodeSide && fewer_rows * kColumnsToARow > fewer_columns)
          fewer_rows = (fewer_rows + 1) / 2;
      }
      if (fewer_rows == rows.size()) fewer_columns = (fewer_columns + 1) / 2;
      in_parts_that_fit(part, fewer_rows, fewer_columns, fewer_columns, work);
    }
  }
}

CodePacker packer_for(const code::Metric& metric) {
  return {metric,
          metric.transforms > 1 ? CodeSteps{kTunedEvenSteps, kTunedOddSteps} : CodeSteps{0, 0}};
}

class DeviceCodes final : public code::Prepared {
 public:
  DeviceCodes(StreamPool& streams, const code::Metric& metric, code::Models models)
      : Prepared(metric, models), streams_(streams), packer_(packer_for(metric)) {
    streams_.run([&](Stream& stream) { return columns_for(stream); });
  }

  ~DeviceCodes() override {
    for (auto& [device, copy] : copies_) {
      cudaSetDevice(device);
      copy.storage.reset();
    }
  }

  // Copying a distance back takes ten times as long as computing it, so symmetry would not help.
  void distances(code::Models rows, code::Range columns, float* out,
                 std::size_t stride) const override {
    const std::size_t height = std::clamp<std::size_t>(rows.size(), 1, kCodeStripRows);
    const std::size_t width = std::min(kLaunchColumns, kLaunchResults / height);
    in_parts_that_fit({rows, 0, columns}, height, width, width, [&](const code::Pass& part) {
      const std::size_t across = part.columns.size();
      const std::size_t count = part.rows.size() * across;
      float* const first = out + part.first_row * stride + (part.columns.begin - columns.begin);
      std::vector<float> tile(across == stride ? 0 : count);
      streams_.run([&](Stream& stream) {
        const auto matrix = stream.allocate<float>(count);
        match(stream, part, {.matrix = matrix.get(), .stride = across, .scale = metric().scale});
        stream.download(matrix.get(), std::span(tile.empty() ? first : tile.data(), count));
      });
      for (std::size_t row = 0; row * across < tile.size(); ++row)
        std::copy_n(&tile[row * across], across, first + row * stride);
      return true;
    });
  }

  void offer(const code::Pass& pass, code::Shortlists& lists) const override {
    if (lists.k() <= kLongestList) {
      const std::size_t width =
          std::min(kLaunchColumns, kLaunchResults / (pass.is_mutual ? lists.k() : 1));
      in_parts_that_fit(pass, kLaunchRows, width, width,
                        [&](const code::Pass& part) { return select_on_device(part, lists); });
    } else {
      // Each doubling of the columns seen brings about k more pairs within a row's bound.
      in_parts_that_fit(pass, 2 * kCodeStripRows, kPairsOfARow, kLaunchColumns,
                        [&](const code::Pass& part) { return select_on_host(part, lists); });
    }
  }

  [[nodiscard]] std::array<std::size_t, 2> pass_size() const override {
    return {kLaunchRows, kLaunchColumns / 2};
  }

 private:
  // Further GPUs get their copies as calls come to them.
  PackedView columns_for(Stream& stream) const {
    const std::lock_guard lock(mutex_);
    if (!copies_.contains(stream.device())) {
      PackedCodes copy = packer_.pack(stream, models(), CodeRole::kColumns);
      stream.wait();  // Other streams will read it.
      copies_.emplace(stream.device(), std::move(copy));
    }
    return copies_.at(stream.device()).view;
  }

  void match(Stream& stream, const code::Pass& pass, const CodeSink& sink) const {
    const CodeSteps& steps = packer_.steps();
    const PackedView columns = columns_for(stream);
    const PackedCodes rows = packer_.pack(stream, pass.rows, CodeRole::kRows);
    const CodeProblem problem{steps,
                              rows.view,
                              columns,
                              static_cast<unsigned>(pass.rows.size()),
                              static_cast<unsigned>(pass.first_row),
                              static_cast<unsigned>(pass.columns.begin),
                              static_cast<unsigned>(pass.columns.end),
                              pass.is_mutual};
    const dim3 blocks(
        blocks_for(std::min(problem.row_count, kCodeStripRows), kCodeBlockRows),
        blocks_for(pass.columns.begin % kCodeSide + pass.columns.size(), kCodeWarps * kCodeSide),
        blocks_for(problem.row_count, kCodeStripRows));
    const bool is_tuned =
        steps.even == kTunedEvenSteps && steps.odd == kTunedOddSteps && steps.passes > 1;
    stream.launch<CodeSlots>(is_tuned ? match_codes<true> : match_codes<false>, blocks,
                             kCodeThreads, problem, sink);
  }

  // With the lists on the device, `k` keys long. Returns them: those of the rows, then of columns.
  std::array<DeviceArray<CodeKey>, 2> match(Stream& stream, const code::Pass& pass,
                                            const code::Shortlists& lists, CodeSink sink) const {
    std::array<DeviceArray<CodeKey>, 2> made{
        lists_at_their_bounds(stream, lists, numbers_of_rows(pass), sink.k)};
    if (pass.is_mutual) made[1] = lists_at_their_bounds(stream, lists, pass.columns, sink.k);
    sink.row_lists = made[0].get();
    sink.column_lists = made[1].get();
    match(stream, pass, sink);
    return made;
  }

  // Bounds only fall, so the shortlists turn away those that the device's lists were filled with.
  bool select_on_device(const code::Pass& pass, code::Shortlists& lists) const {
    const unsigned k = lists.k();
    const auto [of_rows, of_columns] = streams_.run([&](Stream& stream) {
      const auto made = match(stream, pass, lists, {.k = k});
      return std::pair(
          stream.download(made[0].get(), pass.rows.size() * k),
          stream.download(made[1].get(), pass.is_mutual ? pass.columns.size() * k : 0));
    });
    lists.merge(pass.first_row, of_rows);
    lists.merge(pass.columns.begin, of_columns);
    return true;
  }

  // False if more pairs were within the bounds than there was room for.
  bool select_on_host(const code::Pass& pass, code::Shortlists& lists) const {
    const unsigned capacity = pass.rows.size() * std::min(pass.columns.size(), kPairsOfARow);
    unsigned count = 0;
    const std::vector<CodePair> found = streams_.run([&](Stream& stream) {
      const auto pairs = stream.allocate<CodePair>(capacity);
      const auto counter = stream.zeros<unsigned>(1);
      match(stream, pass, lists,
            {.pairs = pairs.get(), .pair_count = counter.get(), .capacity = capacity});
      count = stream.download(counter.get(), 1)[0];
      return stream.download(pairs.get(), count <= capacity ? count : 0);
    });
    for (const auto [row, column, square] : found) {
      lists.offer(row, math::code_key(square, column));
      if (pass.is_mutual) lists.offer(column, math::code_key(square, row));
    }
    return count <= capacity;
  }

  StreamPool& streams_;
  CodePacker packer_;
  mutable std::mutex mutex_;
  mutable std::map<int, PackedCodes> copies_;
};

class CudaCodes final : public code::Backend {
 public:
  explicit CudaCodes(StreamPool& streams) : streams_(streams) {}

  [[nodiscard]] std::size_t prepared_bytes(const code::Metric& metric,
                                           std::size_t models) const override {
    return packer_for(metric).bytes(models, CodeRole::kColumns);
  }

  std::unique_ptr<code::Prepared> prepare(const code::Metric& metric,
                                          code::Models models) override {
    return std::make_unique<DeviceCodes>(streams_, metric, models);
  }

 private:
  StreamPool& streams_;
};

}  // namespace

std::unique_ptr<code::Backend> make_code_backend(StreamPool& streams) {
  return std::make_unique<CudaCodes>(streams);
}

}  // namespace shapedex::kernels::cuda
