// Inv-L1 under all 48 transforms, in the layers that the CPU uses: a value is a byte, up to 255,
// and an excess over that, and a distance is exactly that of the bytes plus that of the excesses.
//
// A warp owns one row at a time, and a thread two columns, with a register for each transform of
// each. With bins grouped as in flip_orbits.cuh, a transform only decides which registers meet, so
// nothing passes through shared memory. Bound by the integer pipe: one instruction compares four
// bytes, and bins on a mirror plane are compared once for two transforms. Few bins have an excess,
// and only the row's are visited, which the whole warp agrees on.
#include "kernels/cuda/byte_match.cuh"
#include "kernels/cuda/descriptors.cuh"
#include "kernels/math/distance.h"

namespace shapedex::kernels::cuda {
namespace {

constexpr unsigned kLargestByte = 255;
constexpr unsigned kThreadColumns = 2;  // A word of excesses holds both.
constexpr unsigned kPanelModels = kThreadColumns * kWarp;
constexpr unsigned kOrbitLoads = 2;  // Of four words each, for a word to each flip.
constexpr unsigned kLayerThreads = 128;

// Of rows, the bytes are [model][pose] and then as `FlipOrbits::images`, and the excesses are
// [model][pose][orbit][flip], 16 bits each. Of columns, the bytes are
// [panel][pose][quad][column of a thread][load][lane], and the excesses
// [panel][pose][orbit][load][lane].
struct Layers {
  uint4* bytes;
  uint4* excesses;
  std::int32_t* constants;  // [model][pose]: what it adds to a distance under any transform.
  unsigned models;
};

struct LayerSizes {
  unsigned poses, orbits, row_words;

  [[nodiscard]] SHAPEDEX_FORMULA std::size_t panel_bytes() const {
    return std::size_t{orbits} / kQuadOrbits * kThreadColumns * kOrbitLoads * kWarp;
  }
  [[nodiscard]] SHAPEDEX_FORMULA std::size_t panel_excesses() const {
    return std::size_t{orbits} * kOrbitLoads * kWarp;
  }
};

struct LayerJob {
  const std::uint16_t* descriptors;  // [model][pose][pitch]
  unsigned bins, pitch;
  const std::uint16_t* orbit_bins;
  const std::uint16_t* images;
  LayerSizes sizes;
  Layers out;

  [[nodiscard]] __device__ unsigned value(std::size_t vector, unsigned bin) const {
    bin &= ~unsigned{FlipOrbits::kRepeat};
    return bin < bins ? descriptors[vector * pitch + bin] : 0;
  }
};

// In this and the next, a warp owns one pose of a model.
__global__ void __launch_bounds__(kLayerThreads) layer_rows(LayerJob job) {
  const std::size_t vector = (std::size_t{blockIdx.x} * kLayerThreads + threadIdx.x) / kWarp;
  const unsigned lane = threadIdx.x % kWarp;
  const auto [poses, orbits, words] = job.sizes;
  if (vector >= std::size_t{job.out.models} * poses) return;
  auto* const bytes = reinterpret_cast<std::uint8_t*>(job.out.bytes) + vector * words * kQuadOrbits;
  for (unsigned i = lane; i < words * kQuadOrbits; i += kWarp)
    bytes[i] = min(job.value(vector, job.images[i]), kLargestByte);
  auto* const excesses = reinterpret_cast<std::uint16_t*>(job.out.excesses + vector * orbits);
  unsigned constant = 0;
  for (unsigned i = lane; i < orbits * kFlips; i += kWarp) {
    const bool is_repeat = job.orbit_bins[i] >= FlipOrbits::kRepeat;
    const unsigned value = job.value(vector, job.orbit_bins[i]);
    const unsigned byte = min(value, kLargestByte);
    excesses[i] = is_repeat ? 0 : value - byte;
    // A repeated byte meets a zero in the column, which this takes back.
    constant += is_repeat ? 0 - byte : value - byte;
  }
  constant = __reduce_add_sync(~0U, constant);
  if (lane == 0) job.out.constants[vector] = static_cast<std::int32_t>(constant);
}

__global__ void __launch_bounds__(kLayerThreads) layer_columns(LayerJob job) {
  const std::size_t vector = (std::size_t{blockIdx.x} * kLayerThreads + threadIdx.x) / kWarp;
  const std::size_t model = vector / job.sizes.poses;
  if (model >= job.out.models) return;
  const std::size_t plane = model / kPanelModels * job.sizes.poses + vector % job.sizes.poses;
  const unsigned which = model % kPanelModels / kWarp;
  uint4* const bytes = job.out.bytes + plane * job.sizes.panel_bytes() + model % kWarp;
  uint4* const excesses = job.out.excesses + plane * job.sizes.panel_excesses() + model % kWarp;
  unsigned constant = 0;
  for (unsigned i = threadIdx.x % kWarp; i < job.sizes.orbits * kFlips; i += kWarp) {
    const unsigned orbit = i / kFlips;
    const unsigned load = i % kFlips / 4;
    const unsigned word = i % 4;
    const bool is_repeat = job.orbit_bins[i] >= FlipOrbits::kRepeat;
    const unsigned value = job.value(vector, job.orbit_bins[i]);
    const unsigned byte = min(value, kLargestByte);
    const unsigned at =
        ((orbit / kQuadOrbits * kThreadColumns + which) * kOrbitLoads + load) * kWarp;
    reinterpret_cast<std::uint8_t*>(bytes + at)[word * kQuadOrbits + orbit % kQuadOrbits] =
        is_repeat ? 0 : byte;
    if (value == byte) continue;
    reinterpret_cast<std::uint16_t*>(excesses + (orbit * kOrbitLoads + load) *
                                                    kWarp)[word * kThreadColumns + which] =
        value - byte;
    constant += is_repeat ? 0 : value - byte;
  }
  constant = __reduce_add_sync(~0U, constant);
  if (threadIdx.x % kWarp == 0) job.out.constants[vector] = static_cast<std::int32_t>(constant);
}

struct ByteJob {
  Layers rows, columns;
  LayerSizes sizes;
  unsigned quads[kCycles + 1];
  const std::uint32_t* sources;
  ByteTiling tiling;
  bool symmetric;
  float unit;
  float* matrix;
  // Hidden from the compiler, so that x * 1 + y stays out of the integer pipe.
  unsigned one = 1;
};

using OrbitWords = unsigned[kFlips];
using TransformSums = unsigned[kRelabellings][kFlips];

__device__ __forceinline__ void load_orbit(const uint4* from, unsigned stride, OrbitWords& words) {
#pragma unroll
  for (unsigned load = 0; load < kOrbitLoads; ++load) {
    const uint4 four = __ldg(from + load * stride);
    words[4 * load] = four.x;
    words[4 * load + 1] = four.y;
    words[4 * load + 2] = four.z;
    words[4 * load + 3] = four.w;
  }
}

// Adds sum(min(a, b)) of the excesses, for both columns in the halves of a word. Neither can carry.
__device__ __forceinline__ void add_orbit_excesses(const ByteJob& job, unsigned orbit, uint4 row,
                                                   const uint4* columns, TransformSums& overlaps) {
  OrbitWords met[kRelabellings];
#pragma unroll
  for (unsigned c = 0; c < kRelabellings; ++c) {
    const unsigned source = __ldg(job.sources + orbit * kRelabellings + c);
    load_orbit(columns + source * (kOrbitLoads * kWarp), kWarp, met[c]);
  }
  const unsigned pairs[] = {row.x, row.y, row.z, row.w};
#pragma unroll
  for (unsigned place = 0; place < kFlips; ++place) {
    const unsigned twice = __byte_perm(pairs[place / 2], 0, place % 2 == 0 ? 0x1010 : 0x3232);
    if (twice == 0) continue;
#pragma unroll
    for (unsigned c = 0; c < kRelabellings; ++c) {
#pragma unroll
      for (unsigned flip = 0; flip < kFlips; ++flip) {
        overlaps[c][flip] =
            overlaps[c][flip] * job.one + __vminu2(twice, met[c][flip ^ flip_before(c, place)]);
      }
    }
  }
}

// Starts each sum at minus twice the excesses' overlap.
__device__ __forceinline__ void start_sums(const ByteJob& job, const uint4* row,
                                           const uint4* columns,
                                           TransformSums (&sums)[kThreadColumns]) {
  TransformSums overlaps = {};
#pragma unroll 1
  for (unsigned first = 0; first < job.sizes.orbits; first += kWarp) {
    const unsigned mine = first + threadIdx.x % kWarp;
    const uint4 own = mine < job.sizes.orbits ? __ldg(row + mine) : uint4{};
    unsigned left = __ballot_sync(~0U, (own.x | own.y | own.z | own.w) != 0);
#pragma unroll 1
    for (; left != 0; left &= left - 1) {
      const unsigned orbit = first + __ffs(left) - 1;
      add_orbit_excesses(job, orbit, __ldg(row + orbit), columns, overlaps);
    }
  }
#pragma unroll
  for (unsigned t = 0; t < kTransformCount; ++t) {
    const unsigned both = overlaps[t / kFlips][t % kFlips];
    sums[0][t / kFlips][t % kFlips] = 0 - 2 * (both & 0xFFFFU);
    sums[1][t / kFlips][t % kFlips] = 0 - 2 * (both >> 16);
  }
}

// Under one relabelling and every flip.
__device__ __forceinline__ void add_bytes(const OrbitWords& row, const OrbitWords& column,
                                          OrbitWords& sums) {
#pragma unroll
  for (unsigned place = 0; place < kFlips; ++place) {
#pragma unroll
    for (unsigned flip = 0; flip < kFlips; ++flip)
      sums[flip] = add_byte_distances(row[flip ^ place], column[place], sums[flip]);
  }
}

// The same for bases that a swap leaves in place, which also gives the sums of the relabelling that
// starts with that swap. Half of the places owe theirs to one flip there, and half to another.
template <unsigned kSwap>
__device__ __forceinline__ void add_mirrored_bytes(const OrbitWords& row, const OrbitWords& column,
                                                   unsigned one, OrbitWords& sums,
                                                   OrbitWords& swapped_sums) {
  constexpr unsigned kSwapped = (1 ^ flip_before(kSwap, 1)) | (2 ^ flip_before(kSwap, 2));
#pragma unroll
  for (unsigned flip = 0; flip < kFlips; ++flip) {
    unsigned halves[2] = {};
#pragma unroll
    for (unsigned place = 0; place < kFlips; ++place) {
      unsigned& half = halves[flip_before(kSwap, place) == place ? 0 : 1];
      half = add_byte_distances(row[flip ^ place], column[place], half);
    }
#pragma unroll
    for (unsigned i = 0; i < 2; ++i) {
      sums[flip] += halves[i] * one;
      swapped_sums[flip_before(kSwap, flip) ^ i * kSwapped] += halves[i] * one;
    }
  }
}

// Leaves `row` and `columns` at the next run.
template <unsigned kRun>
__device__ __forceinline__ void add_run(const ByteJob& job, const uint4*& row,
                                        const uint4*& columns,
                                        TransformSums (&sums)[kThreadColumns]) {
#pragma unroll 1
  for (unsigned quad = 0; quad < job.quads[kRun]; ++quad) {
    OrbitWords own[kThreadColumns];
#pragma unroll
    for (unsigned i = 0; i < kThreadColumns; ++i, columns += kOrbitLoads * kWarp)
      load_orbit(columns, kWarp, own[i]);
#pragma unroll
    for (unsigned c = 0; c < (kRun < kCycles ? kCycles : kRelabellings); ++c, row += kOrbitLoads) {
      OrbitWords images;
      load_orbit(row, 1, images);
#pragma unroll
      for (unsigned i = 0; i < kThreadColumns; ++i) {
        if constexpr (kRun < kCycles) {
          add_mirrored_bytes<kCycles + kRun>(images, own[i], job.one, sums[i][c],
                                             sums[i][kCycles + (c + kRun) % kCycles]);
        } else {
          add_bytes(images, own[i], sums[i][c]);
        }
      }
    }
  }
}

// Lowers `least` to the distances in one pose. `column` is the thread's first.
__device__ __forceinline__ void match_pose(const ByteJob& job, unsigned row, unsigned column,
                                           unsigned pose, std::int32_t (&least)[kThreadColumns]) {
  const std::size_t vector = std::size_t{row} * job.sizes.poses + pose;
  const std::size_t plane = std::size_t{column / kPanelModels} * job.sizes.poses + pose;
  TransformSums sums[kThreadColumns];
  start_sums(job, job.rows.excesses + vector * job.sizes.orbits,
             job.columns.excesses + plane * job.sizes.panel_excesses() + column % kWarp, sums);
  const uint4* images = job.rows.bytes + vector * (job.sizes.row_words / 4);
  const uint4* columns = job.columns.bytes + plane * job.sizes.panel_bytes() + column % kWarp;
  add_run<0>(job, images, columns, sums);
  add_run<1>(job, images, columns, sums);
  add_run<2>(job, images, columns, sums);
  add_run<kCycles>(job, images, columns, sums);
#pragma unroll
  for (unsigned i = 0; i < kThreadColumns; ++i) {
    std::int32_t best = INT32_MAX;
#pragma unroll
    for (unsigned t = 0; t < kTransformCount; ++t)
      best = min(best, static_cast<std::int32_t>(sums[i][t / kFlips][t % kFlips]));
    const std::size_t own = std::size_t{column + i * kWarp} * job.sizes.poses + pose;
    least[i] = min(least[i], best + job.rows.constants[vector] + job.columns.constants[own]);
  }
}

// Blocks are numbered [panel][band of rows].
__global__ void __launch_bounds__(ByteTiling::kMostWarps* kWarp, 1) match_bytes(ByteJob job) {
  const unsigned band_rows = job.tiling.warps * job.tiling.warp_rows;
  const unsigned bands = (job.rows.models + band_rows - 1) / band_rows;
  const unsigned first_column = blockIdx.x / bands * kPanelModels;
  const unsigned column = first_column + threadIdx.x % kWarp;
  const unsigned first_row = blockIdx.x % bands * band_rows;
  const unsigned end = min(first_row + band_rows, job.rows.models);
  const std::size_t width = job.columns.models;
#pragma unroll 1
  for (unsigned row = first_row + threadIdx.x / kWarp; row < end; row += job.tiling.warps) {
    if (job.symmetric && row < first_column) continue;
    std::int32_t least[kThreadColumns] = {INT32_MAX, INT32_MAX};
#pragma unroll 1
    for (unsigned pose = 0; pose < job.sizes.poses; ++pose)
      match_pose(job, row, column, pose, least);
#pragma unroll
    for (unsigned i = 0; i < kThreadColumns; ++i) {
      const unsigned own = column + i * kWarp;
      if (own >= (job.symmetric ? row + 1 : width)) continue;
      const float distance = math::add_channel(job.matrix[row * width + own], job.unit, least[i]);
      job.matrix[row * width + own] = distance;
      if (job.symmetric) job.matrix[own * width + row] = distance;
    }
  }
}

}  // namespace

LayeredChannel::LayeredChannel(Stream& stream, const MatchChannel& channel,
                               const FlipOrbits& orbits)
    : channel_(channel),
      quads_(orbits.quads),
      orbits_(orbits.size()),
      row_words_(orbits.images.size() / kQuadOrbits),
      sources_(stream.upload(orbits.sources)) {
  const Symmetry& symmetry = *channel.symmetry;
  const LayerSizes sizes{static_cast<unsigned>(symmetry.poses), orbits_, row_words_};
  const auto bins = stream.upload(orbits.bins);
  const auto images = stream.upload(orbits.images);
  const auto fill = [&](void (*kernel)(LayerJob), DescriptorList models, const List& list) {
    const DeviceDescriptors source(stream, models, symmetry, channel.kept);
    stream.launch(kernel, blocks_for(models.size() * sizes.poses, kLayerThreads / kWarp),
                  kLayerThreads,
                  LayerJob{source.values(),
                           static_cast<unsigned>(symmetry.bins),
                           source.width(),
                           bins.get(),
                           images.get(),
                           sizes,
                           {list.bytes.get(), list.excesses.get(), list.constants.get(),
                            static_cast<unsigned>(models.size())}});
  };
  const std::size_t vectors = channel.rows.size() * sizes.poses;
  rows_ = {stream.allocate<uint4>(vectors * row_words_ / 4),
           stream.allocate<uint4>(vectors * orbits_), stream.allocate<std::int32_t>(vectors)};
  fill(layer_rows, channel.rows, rows_);
  const std::size_t planes =
      std::size_t{blocks_for(channel.columns.size(), kPanelModels)} * sizes.poses;
  columns_ = {stream.zeros<uint4>(planes * sizes.panel_bytes()),
              stream.zeros<uint4>(planes * sizes.panel_excesses()),
              stream.zeros<std::int32_t>(planes * kPanelModels)};
  fill(layer_columns, channel.columns, columns_);
}

void LayeredChannel::add_to(Stream& stream, float* matrix, ByteTiling tiling) const {
  const auto view = [](const List& list, DescriptorList models) {
    return Layers{list.bytes.get(), list.excesses.get(), list.constants.get(),
                  static_cast<unsigned>(models.size())};
  };
  const unsigned bands =
      blocks_for(channel_.rows.size(), std::size_t{tiling.warps} * tiling.warp_rows);
  stream.launch(match_bytes, bands * blocks_for(channel_.columns.size(), kPanelModels),
                tiling.warps * kWarp,
                ByteJob{view(rows_, channel_.rows),
                        view(columns_, channel_.columns),
                        {static_cast<unsigned>(channel_.symmetry->poses), orbits_, row_words_},
                        {quads_[0], quads_[1], quads_[2], quads_[3]},
                        sources_.get(),
                        tiling,
                        channel_.is_symmetric(),
                        channel_.unit,
                        matrix});
}

}  // namespace shapedex::kernels::cuda
