// Distance matrices. A channel with all 48 transforms goes to byte_match.cu. For any other, this
// packs descriptors for match_tile.cuh, and turns its overlaps into distances.
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <algorithm>

#include "kernels/cuda/byte_match.cuh"
#include "kernels/cuda/descriptors.cuh"
#include "kernels/cuda/match_tile.cuh"
#include "kernels/cuda/stages.cuh"
#include "kernels/cuda/thrust_policy.cuh"
#include "kernels/math/distance.h"

namespace shapedex::kernels::cuda {
namespace {

// Sixteen rounds of an H100, so that the last, part-filled one costs little. A matrix with fewer
// tiles shares out its transforms.
constexpr unsigned kEnoughBlocks = 4096;
constexpr unsigned kLeastTransformsInShare = 2;

constexpr unsigned kTransposeThreads = 256;
using TransposeShared = std::uint16_t[kWarp][kWarp + 2];  // Padded by a bank.

struct Transposition {
  const std::uint16_t* descriptors;  // [model][pose][pitch]
  unsigned models, poses, bins, pitch;
  std::uint16_t* packed;  // [pose][width][stride]
  std::size_t width, stride;
  std::int32_t* totals;  // [pose][stride]
};

// A block owns 32 models by 32 bins of one pose.
__global__ void __launch_bounds__(kTransposeThreads) transpose(Transposition job) {
  auto& square = shared_memory<TransposeShared>();
  const unsigned first_model = blockIdx.x * kWarp;
  const unsigned first_bin = blockIdx.y * kWarp;
  const std::size_t pose = blockIdx.z;
  const unsigned lane = threadIdx.x % kWarp;
  for (unsigned i = threadIdx.x / kWarp; i < kWarp; i += kTransposeThreads / kWarp) {
    const std::size_t model = first_model + i;
    const bool inside = model < job.models && first_bin + lane < job.bins;
    square[i][lane] =
        inside ? job.descriptors[(model * job.poses + pose) * job.pitch + first_bin + lane] : 0;
  }
  __syncthreads();
  std::int32_t total = 0;
  for (unsigned i = threadIdx.x / kWarp; i < kWarp && first_bin + i < job.bins;
       i += kTransposeThreads / kWarp) {
    job.packed[(pose * job.width + first_bin + i) * job.stride + first_model + lane] =
        square[lane][i];
    total += square[lane][i];
  }
  atomicAdd(&job.totals[pose * job.stride + first_model + lane], total);
}

// Takes a pair's greatest overlap in each pose, and adds the closest pose to its distance.
struct AddClosestPose {
  MatchJob job;
  const std::int32_t* row_totals;
  const std::int32_t* column_totals;
  unsigned poses;
  float unit;
  float* matrix;

  SHAPEDEX_FORMULA void operator()(std::size_t pair) const {
    const std::size_t row = pair / job.columns.models;
    const std::size_t column = pair % job.columns.models;
    const std::size_t row_stride = std::size_t{job.rows.groups_per_bin} * kGroupModels;
    const std::size_t stride = std::size_t{job.columns.groups_per_bin} * kGroupModels;
    const auto* overlaps = reinterpret_cast<const std::uint16_t*>(job.overlaps);
    std::size_t at = row * stride + column;
    std::int32_t least = INT32_MAX;
    for (unsigned pose = 0; pose < poses; ++pose) {
      std::int32_t best = 0;
      for (unsigned share = 0; share < job.shares; ++share, at += job.rows.models * stride)
        best = overlaps[at] > best ? overlaps[at] : best;
      const std::int32_t l1 = math::l1_from_overlap(row_totals[pose * row_stride + row],
                                                    column_totals[pose * stride + column], best);
      least = l1 < least ? l1 : least;
    }
    matrix[pair] = math::add_channel(matrix[pair], unit, least);
  }
};

}  // namespace

PackedChannel::PackedChannel(Stream& stream, const MatchChannel& channel, const MatchTiling& tiling)
    : channel_(channel),
      tiling_(tiling),
      width_(blocks_for(channel.symmetry->bins, tiling.slice_bins) * tiling.slice_bins),
      rows_(pack(stream, channel.rows)),
      columns_(channel.is_symmetric() ? List() : pack(stream, channel.columns)) {
  std::vector<std::uint16_t> table = channel.symmetry->padded_table(width_);
  table.resize(table.size() + std::size_t{2} * tiling.slice_bins);
  permutations_ = stream.upload(table);
}

PackedChannel::List PackedChannel::pack(Stream& stream, DescriptorList descriptors) const {
  const auto bins = static_cast<unsigned>(channel_.symmetry->bins);
  const auto poses = static_cast<unsigned>(channel_.symmetry->poses);
  const auto models = static_cast<unsigned>(descriptors.size());
  const DeviceDescriptors source(stream, descriptors, *channel_.symmetry, channel_.kept);
  const std::size_t stride =
      std::size_t{blocks_for(models, tiling_.tile_models)} * tiling_.tile_models;
  List list{stream.zeros<std::uint16_t>(poses * stride * width_),
            stream.zeros<std::int32_t>(poses * stride),
            {nullptr, models, static_cast<unsigned>(stride / kGroupModels)}};
  list.view.groups = reinterpret_cast<const uint4*>(list.values.get());
  stream.launch<TransposeShared>(
      transpose, dim3(blocks_for(models, kWarp), blocks_for(bins, kWarp), poses), kTransposeThreads,
      Transposition{source.values(), models, poses, bins, source.width(), list.values.get(), width_,
                    stride, list.totals.get()});
  return list;
}

void PackedChannel::add_to(Stream& stream, float* matrix) const {
  const List& columns = channel_.is_symmetric() ? rows_ : columns_;
  const unsigned column_tiles = blocks_for(columns.view.models, tiling_.tile_models);
  const unsigned tiles = blocks_for(rows_.view.models, tiling_.tile_models) * column_tiles;
  if (tiles == 0) return;
  const auto poses = static_cast<unsigned>(channel_.symmetry->poses);
  const auto transforms = static_cast<unsigned>(channel_.symmetry->transforms());
  const unsigned shares =
      std::min(blocks_for(kEnoughBlocks, tiles), blocks_for(transforms, kLeastTransformsInShare));
  const auto overlaps = stream.allocate<uint4>(std::size_t{poses} * shares * rows_.view.models *
                                               columns.view.groups_per_bin);
  const MatchJob job{rows_.view, columns.view, permutations_.get(),     width_,        transforms,
                     shares,     column_tiles, channel_.is_symmetric(), overlaps.get()};
  tiling_.launch(stream, dim3(tiles, shares, poses), job);
  thrust::for_each_n(
      thrust_policy(stream), thrust::counting_iterator<std::size_t>(0),
      std::size_t{rows_.view.models} * columns.view.models,
      AddClosestPose{job, rows_.totals.get(), columns.totals.get(), poses, channel_.unit, matrix});
}

DeviceArray<float> distances(Stream& stream, std::span<const MatchChannel> channels) {
  auto matrix = stream.zeros<float>(channels.front().rows.size() * channels.front().columns.size());
  for (const MatchChannel& channel : channels) {
    if (const auto orbits = FlipOrbits::of(*channel.symmetry)) {
      LayeredChannel(stream, channel, *orbits).add_to(stream, matrix.get());
    } else {
      PackedChannel(stream, channel, MatchTiling::of<ChosenMatchPolicy>())
          .add_to(stream, matrix.get());
    }
  }
  return matrix;
}

}  // namespace shapedex::kernels::cuda
