// Inv-L1 as the greatest overlap, sum(min(a, b)), over any table of transforms.
//
// Descriptors are transposed to [bin][model], so that a permutation only changes which row is
// loaded and a 32-bit word holds one bin of two models. A block owns a square of pairs, in one pose
// and under a share of the transforms. A thread owns 8 x 8 pairs, as 32 words of running overlap
// and 32 of best overlap. A slice of bins at a time passes through double-buffered shared memory.
// Bound by instruction issue: two comparisons take one packed minimum and one plain 32-bit
// addition, since neither half can carry.
#pragma once

#include <cstdint>

#include "kernels/cuda/stream.cuh"

namespace shapedex::kernels::cuda {

inline constexpr unsigned kGroupModels = 8;  ///< One uint4 of a bin.
inline constexpr unsigned kGroupWords = kGroupModels / 2;

/// A tile is `groups` x `groups` threads.
template <unsigned groups, unsigned slice_bins>
struct MatchPolicy {
  static constexpr unsigned kGroups = groups;
  static constexpr unsigned kSliceBins = slice_bins;
  static constexpr unsigned kThreads = groups * groups;
  static constexpr unsigned kLoads =
      slice_bins / groups;  ///< Bins that a thread fetches of a slice.
  static constexpr unsigned kResidentBlocks = 512 / kThreads;  ///< Leaves a thread 128 registers.
  static_assert(slice_bins % groups == 0 && groups % 8 == 0);
};

/// On an H100, no other was 5% faster.
using ChosenMatchPolicy = MatchPolicy<16, 16>;

struct PackedModels {
  const uint4* groups;  ///< [pose][bin][model / 8], zero-padded to whole slices and tiles.
  unsigned models;
  unsigned groups_per_bin;
};

struct MatchJob {
  PackedModels rows;
  PackedModels columns;
  const std::uint16_t* permutations;  ///< [transform][bin], and two slices to spare.
  unsigned width;                     ///< The bins, padded.
  unsigned transforms;
  unsigned shares;
  unsigned column_tiles;
  bool symmetric;
  uint4* overlaps;   ///< [pose][share][row][column / 8]
  unsigned one = 1;  ///< Hidden from the compiler, so x * 1 + y stays out of the minima's pipe.
};

/// Row values are stored twice to a word, to meet two columns at once. The halves of a group lie
/// apart, so that any eight lanes in a row touch 128 adjacent bytes or one address.
template <class Policy>
struct MatchSlice {
  uint4 rows_low[Policy::kSliceBins][Policy::kGroups];
  uint4 rows_high[Policy::kSliceBins][Policy::kGroups];
  uint4 columns[Policy::kSliceBins][Policy::kGroups];
};

template <class Policy>
using MatchShared = MatchSlice<Policy>[2];

/// Holds a thread's part of the next slice, and where the rows of the one after it are, so that no
/// load is waited for until a slice later.
template <class Policy>
class SliceLoader {
 public:
  __device__ SliceLoader(const MatchJob& job, unsigned row_tile, unsigned column_tile,
                         unsigned first_transform)
      : rows_(start_of(job.rows, job.width, row_tile)),
        columns_(start_of(job.columns, job.width, column_tile)),
        place_(first_transform * job.width + first_bin()) {
    look_up(job);
    fetch(job, 0);
  }

  __device__ void fetch(const MatchJob& job, unsigned slice_start) {
#pragma unroll
    for (unsigned i = 0; i < Policy::kLoads; ++i) {
      const std::size_t bin = slice_start + first_bin() + i * Policy::kGroups;
      row_groups_[i] = rows_[std::size_t{moved_[i]} * job.rows.groups_per_bin];
      column_groups_[i] = columns_[bin * job.columns.groups_per_bin];
    }
    look_up(job);
  }

  __device__ void store(MatchSlice<Policy>& slice) const {
#pragma unroll
    for (unsigned i = 0; i < Policy::kLoads; ++i) {
      const unsigned bin = first_bin() + i * Policy::kGroups;
      slice.rows_low[bin][group()] = doubled(row_groups_[i].x, row_groups_[i].y);
      slice.rows_high[bin][group()] = doubled(row_groups_[i].z, row_groups_[i].w);
      slice.columns[bin][group()] = column_groups_[i];
    }
  }

 private:
  __device__ static unsigned first_bin() { return threadIdx.x / Policy::kGroups; }
  __device__ static unsigned group() { return threadIdx.x % Policy::kGroups; }

  __device__ static const uint4* start_of(const PackedModels& list, unsigned width, unsigned tile) {
    return list.groups + std::size_t{blockIdx.z} * width * list.groups_per_bin +
           (tile * Policy::kGroups + group());
  }

  __device__ static uint4 doubled(unsigned first, unsigned second) {
    return {__byte_perm(first, 0, 0x1010), __byte_perm(first, 0, 0x3232),
            __byte_perm(second, 0, 0x1010), __byte_perm(second, 0, 0x3232)};
  }

  __device__ void look_up(const MatchJob& job) {
#pragma unroll
    for (unsigned i = 0; i < Policy::kLoads; ++i)
      moved_[i] = job.permutations[place_ + i * Policy::kGroups];
    place_ += Policy::kSliceBins;
  }

  const uint4* rows_;
  const uint4* columns_;
  unsigned place_;
  unsigned moved_[Policy::kLoads];
  uint4 row_groups_[Policy::kLoads];
  uint4 column_groups_[Policy::kLoads];
};

using Overlaps = unsigned[kGroupModels][kGroupWords];

template <class Policy>
__device__ __forceinline__ void add_slice(const MatchSlice<Policy>& slice, unsigned one,
                                          Overlaps& overlaps) {
#pragma unroll 16
  for (unsigned bin = 0; bin < Policy::kSliceBins; ++bin) {
    const uint4 low = slice.rows_low[bin][threadIdx.x / Policy::kGroups];
    const uint4 high = slice.rows_high[bin][threadIdx.x / Policy::kGroups];
    const uint4 group = slice.columns[bin][threadIdx.x % Policy::kGroups];
    const unsigned a[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    const unsigned b[] = {group.x, group.y, group.z, group.w};
#pragma unroll
    for (unsigned r = 0; r < kGroupModels; ++r) {
#pragma unroll
      for (unsigned w = 0; w < kGroupWords; ++w)
        overlaps[r][w] = overlaps[r][w] * one + __vminu2(a[r], b[w]);
    }
  }
}

/// Writes a thread's 8 x 8 pairs and, if `mirrored`, their image across the diagonal.
__device__ __forceinline__ void store_overlaps(const MatchJob& job, unsigned row_group,
                                               unsigned column_group, bool mirrored,
                                               const Overlaps& best) {
  const std::size_t stride = job.columns.groups_per_bin;
  uint4* const plane =
      job.overlaps + (blockIdx.z * job.shares + blockIdx.y) * stride * job.rows.models;
#pragma unroll
  for (unsigned i = 0; i < kGroupModels; ++i) {
    if (const unsigned row = row_group * kGroupModels + i; row < job.rows.models)
      plane[row * stride + column_group] = {best[i][0], best[i][1], best[i][2], best[i][3]};
    if (!mirrored) continue;
    const auto rows_from = [&](unsigned r) {
      return __byte_perm(best[r][i / 2], best[r + 1][i / 2], i % 2 == 0 ? 0x5410 : 0x7632);
    };
    plane[(column_group * kGroupModels + i) * stride + row_group] = {rows_from(0), rows_from(2),
                                                                     rows_from(4), rows_from(6)};
  }
}

/// Blocks are (tile, share, pose).
template <class Policy>
__global__ void __launch_bounds__(Policy::kThreads, Policy::kResidentBlocks)
    match_tile(MatchJob job) {
  const unsigned row_tile = blockIdx.x / job.column_tiles;
  const unsigned column_tile = blockIdx.x % job.column_tiles;
  if (job.symmetric && column_tile > row_tile) return;
  const unsigned row_group = row_tile * Policy::kGroups + threadIdx.x / Policy::kGroups;
  const unsigned column_group = column_tile * Policy::kGroups + threadIdx.x % Policy::kGroups;
  const bool has_pairs = row_group * kGroupModels < job.rows.models &&
                         column_group * kGroupModels < job.columns.models;
  const unsigned first = blockIdx.y * job.transforms / job.shares;
  const unsigned end = (blockIdx.y + 1) * job.transforms / job.shares;

  SliceLoader<Policy> loader(job, row_tile, column_tile, first);
  Overlaps best = {};
  unsigned buffer = 0;
  for (unsigned transform = first; transform < end; ++transform) {
    Overlaps overlaps = {};
#pragma unroll 1
    for (unsigned next = Policy::kSliceBins; next <= job.width; next += Policy::kSliceBins) {
      MatchSlice<Policy>& slice = shared_memory<MatchShared<Policy>>()[buffer ^= 1];
      loader.store(slice);
      __syncthreads();
      loader.fetch(job, next == job.width ? 0 : next);
      if (has_pairs) add_slice(slice, job.one, overlaps);
    }
#pragma unroll
    for (unsigned r = 0; r < kGroupModels; ++r) {
#pragma unroll
      for (unsigned w = 0; w < kGroupWords; ++w) best[r][w] = __vmaxu2(best[r][w], overlaps[r][w]);
    }
  }
  if (has_pairs)
    store_overlaps(job, row_group, column_group, job.symmetric && column_tile < row_tile, best);
}

/// A policy, as the host sees it.
struct MatchTiling {
  unsigned tile_models;
  unsigned slice_bins;
  void (*launch)(Stream& stream, dim3 blocks, const MatchJob& job);

  template <class Policy>
  static MatchTiling of() {
    return {Policy::kGroups * kGroupModels, Policy::kSliceBins,
            [](Stream& stream, dim3 blocks, const MatchJob& job) {
              stream.launch<MatchShared<Policy>>(match_tile<Policy>, blocks, Policy::kThreads, job);
            }};
  }
};

/// One channel of a comparison, on the device and laid out for a tiling.
class PackedChannel {
 public:
  PackedChannel(Stream& stream, const MatchChannel& channel, const MatchTiling& tiling);

  /// `matrix` is [row][column].
  void add_to(Stream& stream, float* matrix) const;

 private:
  struct List {
    DeviceArray<std::uint16_t> values;
    DeviceArray<std::int32_t> totals;  // [pose][model]
    PackedModels view;
  };

  List pack(Stream& stream, DescriptorList descriptors) const;

  MatchChannel channel_;
  MatchTiling tiling_;
  unsigned width_;
  DeviceArray<std::uint16_t> permutations_;
  List rows_;
  List columns_;  // Empty if they are the rows.
};

}  // namespace shapedex::kernels::cuda
