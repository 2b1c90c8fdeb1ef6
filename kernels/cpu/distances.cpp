#include "kernels/cpu/distances.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "kernels/cpu/row_matcher.h"
#include "kernels/math/distance.h"

namespace shapedex::kernels::cpu {
namespace {

std::vector<Tile> square_tiles(std::size_t rows, std::size_t columns, bool lower_half,
                               std::size_t edge) {
  std::vector<Tile> tiles;
  for (std::size_t row = 0; row < rows; row += edge) {
    for (std::size_t column = 0; column < (lower_half ? row + 1 : columns); column += edge) {
      tiles.push_back({row, std::min(row + edge, rows), column, std::min(column + edge, columns)});
    }
  }
  // Those on the diagonal are half the work, so they come last and even out the cores' loads.
  std::stable_partition(tiles.begin(), tiles.end(), [&](const Tile& tile) {
    return !lower_half || tile.row_begin != tile.column_begin;
  });
  return tiles;
}

// A tile packs its own operands, which large tiles repay best, but every core needs several.
std::vector<Tile> tiles_for(const MatchChannel& channel) {
  constexpr std::size_t kLargestEdge = 512;
  constexpr std::size_t kSmallestEdge = 32;  // The widest panel.
  const std::size_t enough = 4 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  for (std::size_t edge = kLargestEdge;; edge /= 2) {
    auto tiles =
        square_tiles(channel.rows.size(), channel.columns.size(), channel.is_symmetric(), edge);
    if (tiles.size() >= enough || edge == kSmallestEdge) return tiles;
  }
}

void mirror(const Tile& tile, std::size_t size, std::span<float> matrix) {
  // A cache line of columns at a time, since the rows read are a whole matrix row apart.
  constexpr std::size_t kLine = 16;
  for (std::size_t first = tile.row_begin; first < tile.row_end; first += kLine) {
    const std::size_t end = std::min(first + kLine, tile.row_end);
    for (std::size_t column = tile.column_begin; column < tile.column_end; ++column) {
      for (std::size_t row = std::max(first, column + 1); row < end; ++row) {
        matrix[column * size + row] = matrix[row * size + column];
      }
    }
  }
}

// Too few rows to repay packing the columns.
void distances_by_row(const MatchKernels& simd, std::span<const MatchChannel> channels,
                      std::span<float> out, const ColumnCheck& check) {
  constexpr std::size_t kRun = 64;
  std::fill(out.begin(), out.end(), 0.0F);
  RowMatcher matcher(simd);
  for (const MatchChannel& channel : channels) {
    const std::size_t width = channel.columns.size();
    for (std::size_t row = 0; row < channel.rows.size(); ++row) {
      matcher.assign(channel, row);
      const auto add = [&](const tbb::blocked_range<std::size_t>& range) {
        for (std::size_t first = range.begin(); first < range.end(); first += kRun) {
          const auto columns = channel.columns.subspan(first, std::min(kRun, range.end() - first));
          if (check && row == 0) check(&channel - channels.data(), first, columns.size());
          std::array<std::int32_t, kRun> least;
          least.fill(INT32_MAX);
          for (std::size_t pose = 0; pose < channel.symmetry->poses; ++pose) {
            std::array<std::int32_t, kRun> l1 = least;
            matcher.match(pose, columns, l1.data());
            for (std::size_t i = 0; i < columns.size(); ++i) least[i] = std::min(least[i], l1[i]);
          }
          float* const sums = &out[row * width + first];
          for (std::size_t i = 0; i < columns.size(); ++i)
            sums[i] = math::add_channel(sums[i], channel.unit, least[i]);
        }
      };
      tbb::parallel_for(tbb::blocked_range<std::size_t>(0, width, 4 * kRun), add);
    }
  }
}

}  // namespace

void distances(const MatchKernels& simd, std::span<const MatchChannel> channels,
               Precision precision, std::span<float> out, const ColumnCheck& check) {
  constexpr std::size_t kFewRows = 6;
  if (channels.front().rows.size() <= kFewRows) return distances_by_row(simd, channels, out, check);

  std::vector<MatchPlan> plans;
  for (const MatchChannel& channel : channels) plans.push_back(plan_match(*channel.symmetry));
  const std::size_t columns = channels.front().columns.size();
  const std::vector<Tile> tiles = tiles_for(channels.front());

  std::atomic<std::size_t> next = 0;  // oneTBB would take the tiles in an order of its own.
  tbb::parallel_for(
      std::size_t{0}, tiles.size(),
      [&](std::size_t) {
        const Tile& tile = tiles[next++];
        for (std::size_t row = tile.row_begin; row < tile.row_end; ++row) {
          std::fill_n(&out[row * columns + tile.column_begin], tile.column_end - tile.column_begin,
                      0.0F);
        }
        for (std::size_t c = 0; c < channels.size(); ++c) {
          if (check) check(c, tile.column_begin, tile.column_end - tile.column_begin);
          simd.match(channels[c], plans[c], precision, tile, out.data());
        }
        if (channels.front().is_symmetric()) mirror(tile, columns, out);
      },
      tbb::simple_partitioner());
}

}  // namespace shapedex::kernels::cpu
