// Inv-L1 as the greatest overlap, sum(min(a, b)), over the transforms.
//
// Descriptors are transposed to [bin][model], so that a permutation only changes which row is
// loaded and a 32-bit word holds one bin of two models. A block owns 128 x 128 pairs and a thread
// 8 x 8, as 32 words of running overlap and 32 of best overlap. Sixteen bins at a time pass through
// double-buffered shared memory. Bound by integer instructions: one packed minimum per two
// comparisons, and a plain 32-bit addition, since neither half can carry.
#include <thrust/copy.h>
#include <thrust/transform.h>

#include "kernels/cuda/stages.cuh"
#include "kernels/math/distance.h"

namespace shapedex::kernels::cuda {
namespace {

constexpr unsigned kGroupModels = 8;  // One uint4 of a bin.
constexpr unsigned kGroups = 16;
constexpr unsigned kTileModels = kGroups * kGroupModels;
constexpr unsigned kSliceBins = 16;
constexpr unsigned kThreads = kGroups * kGroups;
constexpr unsigned kWords = kGroupModels / 2;

struct Packed {
  const uint4* groups;  // [bin][model / 8], zero-padded to whole slices and tiles.
  const std::int32_t* totals;
  unsigned models;
  unsigned groups_per_bin;
};

using TransposeShared = std::uint16_t[kWarp][kWarp + 2];  // Padded by a bank.

// A block owns 32 models by 32 bins.
__global__ void __launch_bounds__(kThreads)
    transpose(const std::uint16_t* descriptors, unsigned models, unsigned bins, std::size_t stride,
              std::uint16_t* packed, std::int32_t* totals) {
  auto& square = shared_memory<TransposeShared>();
  const unsigned first_model = blockIdx.x * kWarp;
  const unsigned first_bin = blockIdx.y * kWarp;
  const unsigned lane = threadIdx.x % kWarp;
  for (unsigned i = threadIdx.x / kWarp; i < kWarp; i += kThreads / kWarp) {
    const bool inside = first_model + i < models && first_bin + lane < bins;
    square[i][lane] =
        inside ? descriptors[std::size_t{first_model + i} * bins + first_bin + lane] : 0;
  }
  __syncthreads();
  std::int32_t total = 0;
  for (unsigned i = threadIdx.x / kWarp; i < kWarp && first_bin + i < bins; i += kThreads / kWarp) {
    packed[(first_bin + i) * stride + first_model + lane] = square[lane][i];
    total += square[lane][i];
  }
  atomicAdd(&totals[first_model + lane], total);
}

class PackedList {
 public:
  PackedList(Stream& stream, DescriptorList list, unsigned bins, std::size_t pose) {
    std::vector<std::span<const std::uint16_t>> parts;
    for (const std::uint16_t* descriptor : list) parts.emplace_back(descriptor + pose * bins, bins);
    const auto models = static_cast<unsigned>(list.size());
    const std::size_t stride = std::size_t{blocks_for(models, kTileModels)} * kTileModels;
    packed_ = stream.zeros<std::uint16_t>(stride * blocks_for(bins, kSliceBins) * kSliceBins);
    totals_ = stream.zeros<std::int32_t>(stride);
    stream.launch<TransposeShared>(
        transpose, dim3(blocks_for(models, kWarp), blocks_for(bins, kWarp)), kThreads,
        stream.upload(parts).get(), models, bins, stride, packed_.get(), totals_.get());
    view_ = {reinterpret_cast<const uint4*>(packed_.get()), totals_.get(), models,
             static_cast<unsigned>(stride / kGroupModels)};
  }

  [[nodiscard]] const Packed& view() const { return view_; }

 private:
  DeviceArray<std::uint16_t> packed_;
  DeviceArray<std::int32_t> totals_;
  Packed view_{};
};

// Row values are stored twice to a word, to meet two columns at once. The halves of a group lie
// apart so that the stores of a warp meet in no bank.
struct Slice {
  uint4 rows_low[kSliceBins][kGroups];
  uint4 rows_high[kSliceBins][kGroups];
  uint4 columns[kSliceBins][kGroups];
};

using MatchShared = Slice[2];

__device__ uint4 doubled(unsigned first, unsigned second) {
  return {__byte_perm(first, 0, 0x1010), __byte_perm(first, 0, 0x3232),
          __byte_perm(second, 0, 0x1010), __byte_perm(second, 0, 0x3232)};
}

using Overlaps = unsigned[kGroupModels][kWords];

__device__ __forceinline__ void add_slice(const Slice& slice, unsigned row_group,
                                          unsigned column_group, Overlaps& overlaps) {
#pragma unroll
  for (unsigned bin = 0; bin < kSliceBins; ++bin) {
    const uint4 low = slice.rows_low[bin][row_group];
    const uint4 high = slice.rows_high[bin][row_group];
    const uint4 group = slice.columns[bin][column_group];
    const unsigned a[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    const unsigned b[] = {group.x, group.y, group.z, group.w};
#pragma unroll
    for (unsigned r = 0; r < kGroupModels; ++r) {
#pragma unroll
      for (unsigned w = 0; w < kWords; ++w) overlaps[r][w] += __vminu2(a[r], b[w]);
    }
  }
}

struct MatchJob {
  Packed rows;
  Packed columns;
  const std::uint16_t* permutations;  // [transform][slice][bin of the slice]
  unsigned slices;
  unsigned transforms;
  unsigned column_tiles;
  bool symmetric;
  float unit;
  float* matrix;
};

__device__ __forceinline__ void add_to_matrix(const MatchJob& job, unsigned first_row,
                                              unsigned first_column, const Overlaps& best) {
#pragma unroll
  for (unsigned r = 0; r < kGroupModels; ++r) {
#pragma unroll
    for (unsigned c = 0; c < kGroupModels; ++c) {
      const std::size_t row = first_row + r;
      const std::size_t column = first_column + c;
      if (row >= job.rows.models || column >= job.columns.models) continue;
      if (job.symmetric && column > row) continue;
      const auto overlap = static_cast<std::int32_t>((best[r][c / 2] >> (c % 2 * 16)) & 0xFFFFU);
      float& entry = job.matrix[row * job.columns.models + column];
      entry = math::add_channel(
          entry, job.unit,
          math::l1_from_overlap(job.rows.totals[row], job.columns.totals[column], overlap));
      if (job.symmetric) job.matrix[column * job.columns.models + row] = entry;
    }
  }
}

__global__ void __launch_bounds__(kThreads, 2) match_tile(MatchJob job) {
  const unsigned row_tile = blockIdx.x / job.column_tiles;
  const unsigned column_tile = blockIdx.x % job.column_tiles;
  if (job.symmetric && column_tile > row_tile) return;

  // For loading, `major` is a bin of the slice; for comparing, it is a group of rows.
  static_assert(kSliceBins == kGroups);
  const unsigned major = threadIdx.x / kGroups;
  const unsigned minor = threadIdx.x % kGroups;
  const unsigned first_row = row_tile * kTileModels + major * kGroupModels;
  const unsigned first_column = column_tile * kTileModels + minor * kGroupModels;
  const bool has_pairs = first_row < job.rows.models && first_column < job.columns.models;
  const uint4* rows = job.rows.groups + (row_tile * kGroups + minor);
  const uint4* columns = job.columns.groups + (column_tile * kGroups + minor);

  Overlaps best = {};
  Overlaps overlaps = {};
  uint4 row_group = rows[std::size_t{major} * job.rows.groups_per_bin];  // The identity is first.
  uint4 column_group = columns[std::size_t{major} * job.columns.groups_per_bin];
  const unsigned steps = job.transforms * job.slices;
  for (unsigned step = 0, next_slice = 0; step < steps; ++step) {
    Slice& slice = shared_memory<MatchShared>()[step % 2];
    slice.rows_low[major][minor] = doubled(row_group.x, row_group.y);
    slice.rows_high[major][minor] = doubled(row_group.z, row_group.w);
    slice.columns[major][minor] = column_group;
    __syncthreads();

    next_slice = next_slice + 1 == job.slices ? 0 : next_slice + 1;
    if (step + 1 < steps) {
      const std::size_t moved = job.permutations[(step + 1) * kSliceBins + major];
      row_group = rows[moved * job.rows.groups_per_bin];
      column_group =
          columns[std::size_t{next_slice * kSliceBins + major} * job.columns.groups_per_bin];
    }
    if (!has_pairs) continue;
    add_slice(slice, major, minor, overlaps);
    if (next_slice != 0) continue;
#pragma unroll
    for (unsigned r = 0; r < kGroupModels; ++r) {
#pragma unroll
      for (unsigned w = 0; w < kWords; ++w) {
        best[r][w] = __vmaxu2(best[r][w], overlaps[r][w]);
        overlaps[r][w] = 0;
      }
    }
  }
  add_to_matrix(job, first_row, first_column, best);
}

void add_pose(Stream& stream, const MatchChannel& channel, std::size_t pose, float* matrix) {
  const auto bins = static_cast<unsigned>(channel.symmetry->bins);
  const unsigned slices = blocks_for(bins, kSliceBins);
  const auto permutations =
      stream.upload(channel.symmetry->padded_table(std::size_t{slices} * kSliceBins));
  const bool symmetric = channel.is_symmetric();
  const PackedList rows(stream, channel.rows, bins, pose);
  const PackedList others(stream, symmetric ? DescriptorList() : channel.columns, bins, pose);
  const MatchJob job{rows.view(),
                     symmetric ? rows.view() : others.view(),
                     permutations.get(),
                     slices,
                     static_cast<unsigned>(channel.symmetry->transforms()),
                     blocks_for(channel.columns.size(), kTileModels),
                     symmetric,
                     channel.unit,
                     matrix};
  stream.launch<MatchShared>(
      match_tile, blocks_for(channel.rows.size(), kTileModels) * job.column_tiles, kThreads, job);
}

struct Least {
  SHAPEDEX_FORMULA float operator()(float a, float b) const { return a < b ? a : b; }
};

}  // namespace

DeviceArray<float> distances(Stream& stream, std::span<const MatchChannel> channels) {
  const std::size_t pairs = channels.front().rows.size() * channels.front().columns.size();
  auto matrix = stream.zeros<float>(pairs);
  for (const MatchChannel& channel : channels) {
    if (channel.symmetry->poses == 1) {
      add_pose(stream, channel, 0, matrix.get());
      continue;
    }
    // Rounding keeps order, so the lesser of two sums has the bits of the sum with the lesser pose.
    // The tile kernel has no register to spare for taking it.
    static_assert(kVisiblePoses == 2);
    const auto other = stream.allocate<float>(pairs);
    thrust::copy_n(stream.thrust(), matrix.get(), pairs, other.get());
    add_pose(stream, channel, 0, matrix.get());
    add_pose(stream, channel, 1, other.get());
    thrust::transform(stream.thrust(), matrix.get(), matrix.get() + pairs, other.get(),
                      matrix.get(), Least());
  }
  return matrix;
}

}  // namespace shapedex::kernels::cuda
