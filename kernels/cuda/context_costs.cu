// Histograms, cost matrices and soft matching of shape contexts. This file is compiled without
// fused multiply-adds: see math/contexts-inl.h.
#include "kernels/cuda/context_stages.cuh"
#include "kernels/math/contexts.h"

namespace shapedex::kernels::cuda {
namespace {

using contexts::Bins;

__device__ __forceinline__ math::Vec3<float> place_in(const CloudViews& clouds,
                                                      const CloudView& view, unsigned sample) {
  return math::place_of(clouds.samples[view.first + sample], view.side);
}

constexpr unsigned kCountingWarps = 4;
using CountingShared = unsigned[kCountingWarps][contexts::kMaxBins];

// Equation 2. A block owns one view, a warp one sample at a time, and its lanes share out the other
// samples. Bound by writing the histograms.
__global__ void __launch_bounds__(kCountingWarps* kWarp)
    count_contexts(const Bins bins, unsigned bin_count, const CloudViews clouds,
                   std::uint16_t* histograms) {
  const unsigned lane = threadIdx.x % kWarp;
  unsigned* const counts = shared_memory<CountingShared>()[threadIdx.x / kWarp];
  const CloudView view = clouds.views[blockIdx.x];
  for (unsigned i = threadIdx.x / kWarp; i < view.wanted; i += kCountingWarps) {
    for (unsigned bin = lane; bin < bin_count; bin += kWarp) counts[bin] = 0;
    __syncwarp();
    const auto from = math::viewpoint_at(place_in(clouds, view, i), bins.frame);
    for (unsigned j = lane; j < view.samples; j += kWarp) {
      const float bin = bin_seen_from(bins, from, place_in(clouds, view, j));
      if (j != i) atomicAdd(&counts[static_cast<unsigned>(bin)], 1U);
    }
    __syncwarp();
    std::uint16_t* const out =
        histograms + (std::size_t{blockIdx.x} * clouds.stride + i) * bin_count;
    for (unsigned bin = lane; bin < bin_count; bin += kWarp) out[bin] = counts[bin];
  }
}

constexpr unsigned kCostWarps = 8;
constexpr unsigned kOwnRows = 4;
constexpr unsigned kOwnColumns = 4;
constexpr unsigned kTileRows = kCostWarps * kOwnRows;
constexpr unsigned kTileColumns = kWarp * kOwnColumns;

struct CostShared {
  unsigned terms[kWarp][kWarp];               // By the two counts, where both are below 32.
  unsigned rows[kTileRows][kWarp];            // [row][bin]
  unsigned columns[kWarp][kTileColumns + 1];  // [bin][column], padded by a bank.
};

// Equation 6. A block owns 32 x 128 costs of one pair, a warp four of those rows, and a lane four
// columns. Bins pass through shared memory 32 at a time, and a warp visits only those that its row
// has filled. Bound by shared memory: two reads for each term, in place of a division.
__global__ void __launch_bounds__(kCostWarps* kWarp)
    tile_costs(const std::uint16_t* histograms, unsigned bin_count, contexts::Frame frame,
               const CloudViews clouds, const contexts::Weights* all_weights,
               const CostMatrices matrices) {
  auto& shared = shared_memory<CostShared>();
  const unsigned lane = threadIdx.x % kWarp;
  const unsigned warp = threadIdx.x / kWarp;
  const CloudView rows = clouds.views[2 * blockIdx.x];
  const CloudView columns = clouds.views[2 * blockIdx.x + 1];
  const unsigned first_row = blockIdx.y * kTileRows;
  const unsigned first_column = blockIdx.z * kTileColumns;
  if (first_row >= rows.wanted || first_column >= columns.wanted) return;

  const auto mass = math::SharedMass::between(rows.samples, columns.samples);
  for (unsigned a = warp; a < kWarp; a += kCostWarps) shared.terms[a][lane] = mass(a, lane);
  const std::uint16_t* const own =
      histograms + std::size_t{2} * blockIdx.x * clouds.stride * bin_count;
  unsigned sums[kOwnRows][kOwnColumns]{};
  for (unsigned bin = lane; bin - lane < bin_count; bin += kWarp) {
    __syncthreads();
    for (unsigned i = warp; i < kTileRows; i += kCostWarps) {
      const bool inside = bin < bin_count && first_row + i < rows.wanted;
      shared.rows[i][lane] = inside ? own[(first_row + i) * bin_count + bin] : 0;
    }
    for (unsigned j = warp; j < kTileColumns; j += kCostWarps) {
      const bool inside = bin < bin_count && first_column + j < columns.wanted;
      shared.columns[lane][j] =
          inside ? own[(clouds.stride + first_column + j) * bin_count + bin] : 0;
    }
    __syncthreads();
#pragma unroll
    for (unsigned r = 0; r < kOwnRows; ++r) {
      const unsigned* const row = shared.rows[warp * kOwnRows + r];
      for (unsigned filled = __ballot_sync(~0U, row[lane] != 0); filled != 0;
           filled &= filled - 1) {
        const int k = __ffs(filled) - 1;
        const unsigned a = row[k];
#pragma unroll
        for (unsigned c = 0; c < kOwnColumns; ++c) {
          const unsigned b = shared.columns[k][c * kWarp + lane];
          sums[r][c] += (a | b) < kWarp ? shared.terms[a][b] : mass(a, b);
        }
      }
    }
  }

  const contexts::Weights weights = all_weights[blockIdx.x];
#pragma unroll
  for (unsigned c = 0; c < kOwnColumns; ++c) {
    const unsigned column = first_column + c * kWarp + lane;
    if (column >= columns.wanted) continue;
    const auto q = math::viewpoint_at(place_in(clouds, columns, column), frame);
#pragma unroll
    for (unsigned r = 0; r < kOwnRows; ++r) {
      const unsigned row = first_row + warp * kOwnRows + r;
      if (row >= rows.wanted) continue;
      const auto p = math::viewpoint_at(place_in(clouds, rows, row), frame);
      matrices.matrix(blockIdx.x)[row * matrices.stride + column] = static_cast<std::uint16_t>(
          local_cost(weights, static_cast<float>(sums[r][c]), mass.whole, p, q));
    }
  }
}

constexpr unsigned kLineThreads = 128;

// Equation 10, or the sum of the rows' minima. Block (i, 0) owns the rows of matrix i and block
// (i, 1) its columns, a line to a thread. Bound by the first-level cache, which holds the matrix.
__global__ void __launch_bounds__(kLineThreads)
    add_lines(const CostMatrices matrices, bool soft, float softness, contexts::Totals* totals) {
  const auto [rows, columns] = matrices.shapes[blockIdx.x];
  const std::uint16_t* const costs = matrices.matrix(blockIdx.x);
  const bool by_row = blockIdx.y == 0;
  std::int32_t total = 0;
  for (unsigned i = threadIdx.x; i < (by_row ? rows : columns); i += kLineThreads) {
    const math::CostLine line = by_row ? math::CostLine{costs + i * matrices.stride, columns, 1}
                                       : math::CostLine{costs + i, rows, matrices.stride};
    total += soft ? soft_cost(line, softness) : line.least();
  }
  atomicAdd(by_row ? &totals[blockIdx.x].rows : &totals[blockIdx.x].columns, total);
}

}  // namespace

DeviceArray<std::uint16_t> context_histograms(Stream& stream, const Bins& bins,
                                              const CloudViews& clouds) {
  auto histograms =
      stream.allocate<std::uint16_t>(std::size_t{clouds.count} * clouds.stride * bins.count());
  stream.launch<CountingShared>(count_contexts, clouds.count, kCountingWarps * kWarp, bins,
                                bins.count(), clouds, histograms.get());
  return histograms;
}

void context_costs(Stream& stream, const Bins& bins, const CloudViews& clouds,
                   const contexts::Weights* weights, const CostMatrices& matrices) {
  const dim3 blocks(matrices.count, blocks_for(clouds.stride, kTileRows),
                    blocks_for(clouds.stride, kTileColumns));
  stream.launch<CostShared>(tile_costs, blocks, kCostWarps * kWarp,
                            context_histograms(stream, bins, clouds).get(), bins.count(),
                            bins.frame, clouds, weights, matrices);
}

DeviceArray<contexts::Totals> line_totals(Stream& stream, const contexts::Matcher& matcher,
                                          const CostMatrices& matrices) {
  const bool soft = matcher.matching == contexts::Matching::kSoft;
  auto totals = stream.zeros<contexts::Totals>(matrices.count);
  stream.launch(add_lines, dim3(matrices.count, soft ? 2 : 1), kLineThreads, matrices, soft,
                matcher.softness, totals.get());
  return totals;
}

}  // namespace shapedex::kernels::cuda
