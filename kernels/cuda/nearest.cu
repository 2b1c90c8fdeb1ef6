// Filter and refine, with selection on the device. The matrix kernel gives a bound for every pair.
// The k least bounds of each row are refined, which gives a threshold; then every bound within that
// threshold, by the matrix kernel if they are many; and only each row's k nearest, with their ties,
// go back to the host.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/fill.h>
#include <thrust/gather.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scatter.h>

#include <cfloat>
#include <cmath>

#include "kernels/cuda/descriptors.cuh"
#include "kernels/cuda/stages.cuh"
#include "kernels/cuda/thrust_policy.cuh"
#include "kernels/math/distance.h"

namespace shapedex::kernels::cuda {
namespace {

constexpr unsigned kSearchThreads = 256;

struct SelectShared {
  unsigned counts[kSearchThreads];
  unsigned prefix;  // The bits of the answer found so far.
  unsigned rank;    // Of the answer among the values that share them; 0 if there are too few.
};

// Radix selection: `thresholds[row]` becomes the row's k-th least value, or its limit if that is
// less. A block owns a row. Distances are never negative, so they order as their bits do.
__global__ void __launch_bounds__(kSearchThreads)
    kth_least(const float* matrix, unsigned columns, unsigned k, const float* limits,
              float* thresholds) {
  auto& shared = shared_memory<SelectShared>();
  const float* row = matrix + std::size_t{blockIdx.x} * columns;
  const float limit = fminf(limits[blockIdx.x], FLT_MAX);
  unsigned prefix = 0;
  unsigned rank = k;
  for (int shift = 24; shift >= 0 && rank > 0; shift -= 8) {
    shared.counts[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned column = threadIdx.x; column < columns; column += kSearchThreads) {
      const unsigned high = (__float_as_uint(row[column]) ^ prefix) >> shift;
      if (row[column] <= limit && high < kSearchThreads) atomicAdd(&shared.counts[high], 1U);
    }
    __syncthreads();
    if (threadIdx.x == 0) {
      unsigned digit = 0;
      for (; digit < kSearchThreads && shared.counts[digit] < rank; ++digit)
        rank -= shared.counts[digit];
      shared.prefix = prefix | digit << shift;
      shared.rank = digit < kSearchThreads ? rank : 0;
    }
    __syncthreads();
    prefix = shared.prefix;
    rank = shared.rank;
  }
  if (threadIdx.x == 0) thresholds[blockIdx.x] = rank > 0 ? __uint_as_float(prefix) : limit;
}

// Writes `copies[row][pose][transform][bin]`. A block owns one pose of a row.
__global__ void __launch_bounds__(kSearchThreads)
    permute_rows(const std::uint16_t* rows, unsigned width, const std::uint16_t* table,
                 unsigned table_size, std::uint16_t* copies) {
  const std::size_t row = blockIdx.x;
  for (unsigned i = threadIdx.x; i < table_size; i += kSearchThreads) {
    copies[row * table_size + i] = rows[row * width + table[i]];
  }
}

struct PairChannel {
  const uint4* row_copies;  // [row][pose][transform][word]
  const uint4* columns;     // [column][pose][word]
  unsigned words;
  unsigned transforms;
  unsigned poses;
  float unit;
};

// Across the warp, of 16-bit halves that together hold at most 65,535.
__device__ std::int32_t warp_total(unsigned halves) {
  const unsigned sum = __reduce_add_sync(~0U, halves);
  return static_cast<std::int32_t>((sum & 0xFFFFU) + (sum >> 16));
}

// Inv-L1 in one pose, by a whole warp.
__device__ std::int32_t pose_distance(const PairChannel& channel, const uint4* a, const uint4* b) {
  const unsigned lane = threadIdx.x % kWarp;
  unsigned sum_a = 0;
  unsigned sum_b = 0;
  for (unsigned w = lane; w < channel.words; w += kWarp) {
    sum_a += a[w].x + a[w].y + a[w].z + a[w].w;
    sum_b += b[w].x + b[w].y + b[w].z + b[w].w;
  }
  constexpr unsigned kAtOnce = 4;  // Transforms that share a load of the column.
  std::int32_t best = 0;
  for (unsigned first = 0; first < channel.transforms; first += kAtOnce) {
    unsigned overlaps[kAtOnce] = {};
    for (unsigned w = lane; w < channel.words; w += kWarp) {
      const uint4 y = b[w];
#pragma unroll
      for (unsigned t = 0; t < kAtOnce; ++t) {
        const uint4 x = a[min(first + t, channel.transforms - 1) * channel.words + w];
        overlaps[t] +=
            __vminu2(x.x, y.x) + __vminu2(x.y, y.y) + __vminu2(x.z, y.z) + __vminu2(x.w, y.w);
      }
    }
#pragma unroll
    for (const unsigned overlap : overlaps) best = max(best, warp_total(overlap));
  }
  return math::l1_from_overlap(warp_total(sum_a), warp_total(sum_b), best);
}

// A warp owns one pair, and a lane every 32nd word of it. Bound by the first-level cache: pairs
// come in row order, so neighbouring warps read the same copies.
__global__ void __launch_bounds__(kSearchThreads)
    match_pairs(PairChannel channel, const std::uint32_t* pairs, unsigned pair_count,
                unsigned columns, float* distances) {
  const unsigned pair = blockIdx.x * (kSearchThreads / kWarp) + threadIdx.x / kWarp;
  if (pair >= pair_count) return;
  const std::size_t row = std::size_t{pairs[pair] / columns} * channel.poses;
  const std::size_t column = std::size_t{pairs[pair] % columns} * channel.poses;
  std::int32_t l1 = INT32_MAX;
  for (unsigned pose = 0; pose < channel.poses; ++pose) {
    l1 =
        min(l1, pose_distance(
                    channel, channel.row_copies + (row + pose) * channel.transforms * channel.words,
                    channel.columns + (column + pose) * channel.words));
  }
  if (threadIdx.x % kWarp == 0)
    distances[pair] = math::add_channel(distances[pair], channel.unit, l1);
}

struct WithinThreshold {
  const float* matrix;
  const float* thresholds;
  unsigned columns;

  SHAPEDEX_FORMULA bool operator()(std::uint32_t pair) const {
    return matrix[pair] <= thresholds[pair / columns];
  }
};

// A pair is numbered row * columns + column. Infinity marks one whose bound has been used, or whose
// distance is not known.
class DeviceSearch {
 public:
  DeviceSearch(Stream& stream, const Search& search)
      : stream_(&stream),
        search_(&search),
        rows_(search.limits.size()),
        columns_(search.channels.front().columns.size()),
        k_(std::min<std::size_t>(search.k, columns_)),
        limits_(stream.upload(std::vector{search.limits})),
        bounds_(distances(stream, search.bounds)),
        exact_(stream.allocate<float>(std::size_t{rows_} * columns_)) {
    thrust::fill_n(thrust_policy(stream), exact_.get(), rows_ * columns_, INFINITY);
    for (const MatchChannel& channel : search.channels) upload(channel);
  }

  SearchResult run() {
    SearchResult result{std::vector<std::vector<Hit>>(rows_)};
    for (const float* ranked : {bounds_.get(), exact_.get()}) {
      const Pairs left = select(bounds_.get(), ranked);
      result.refined += left.count;
      if (repays_matrix(left.count)) {
        exact_.reset();
        exact_ = distances(*stream_, search_->channels);
        break;
      }
      refine(left);
    }
    const Pairs nearest = select(exact_.get(), exact_.get());
    const auto gathered = stream_->allocate<float>(nearest.count);
    thrust::gather(thrust_policy(*stream_), nearest.begin(), nearest.end(), exact_.get(),
                   gathered.get());
    const auto pairs = stream_->download(nearest.begin(), nearest.count);
    const auto values = stream_->download(gathered.get(), nearest.count);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      result.hits[pairs[i] / columns_].push_back({values[i], pairs[i] % columns_});
    }
    for (std::vector<Hit>& hits : result.hits) keep_nearest(hits, k_);
    return result;
  }

 private:
  struct Pairs {
    DeviceArray<std::uint32_t> numbers;
    unsigned count;

    [[nodiscard]] const std::uint32_t* begin() const { return numbers.get(); }
    [[nodiscard]] const std::uint32_t* end() const { return numbers.get() + count; }
  };

  // Fewer rows leave most of the matrix kernel's warps idle, and do not repay its packing.
  [[nodiscard]] bool repays_matrix(unsigned pairs) const {
    constexpr unsigned kFewRows = 8;
    return rows_ >= kFewRows && pairs * kRefiningCost > static_cast<double>(rows_) * columns_;
  }

  void upload(const MatchChannel& channel) {
    const Symmetry& symmetry = *channel.symmetry;
    const unsigned words = blocks_for(symmetry.bins, kWordBins);
    const unsigned width = words * kWordBins;
    const std::vector<std::uint16_t> table = symmetry.padded_table(width);
    auto* copies =
        storage_
            .emplace_back(stream_->allocate<std::uint16_t>(rows_ * symmetry.poses * table.size()))
            .get();
    stream_->launch(permute_rows, rows_ * symmetry.poses, kSearchThreads,
                    DeviceDescriptors(*stream_, channel.rows, symmetry, channel.kept).values(),
                    width, stream_->upload(table).get(), static_cast<unsigned>(table.size()),
                    copies);
    const auto* columns =
        lists_.emplace_back(*stream_, channel.columns, symmetry, channel.kept).values();
    channels_.push_back({reinterpret_cast<const uint4*>(copies),
                         reinterpret_cast<const uint4*>(columns), words,
                         static_cast<unsigned>(symmetry.transforms()),
                         static_cast<unsigned>(symmetry.poses), channel.unit});
  }

  // The pairs whose value in `matrix` is within their row's k-th least in `ranked`.
  Pairs select(const float* matrix, const float* ranked) {
    const auto thresholds = stream_->allocate<float>(rows_);
    stream_->launch<SelectShared>(kth_least, rows_, kSearchThreads, ranked, columns_, k_,
                                  limits_.get(), thresholds.get());
    const thrust::counting_iterator<std::uint32_t> first(0);
    const auto last = first + rows_ * columns_;
    const WithinThreshold within{matrix, thresholds.get(), columns_};
    const auto count =
        static_cast<unsigned>(thrust::count_if(thrust_policy(*stream_), first, last, within));
    Pairs pairs{stream_->allocate<std::uint32_t>(count), count};
    thrust::copy_if(thrust_policy(*stream_), first, last, pairs.numbers.get(), within);
    return pairs;
  }

  void refine(const Pairs& pairs) {
    const auto values = stream_->zeros<float>(pairs.count);
    for (const PairChannel& channel : channels_) {
      stream_->launch(match_pairs, blocks_for(pairs.count, kSearchThreads / kWarp), kSearchThreads,
                      channel, pairs.begin(), pairs.count, columns_, values.get());
    }
    thrust::scatter(thrust_policy(*stream_), values.get(), values.get() + pairs.count,
                    pairs.begin(), exact_.get());
    thrust::fill_n(thrust_policy(*stream_), values.get(), pairs.count, INFINITY);
    thrust::scatter(thrust_policy(*stream_), values.get(), values.get() + pairs.count,
                    pairs.begin(), bounds_.get());
  }

  Stream* stream_;
  const Search* search_;
  unsigned rows_;
  unsigned columns_;
  unsigned k_;
  DeviceArray<float> limits_;
  DeviceArray<float> bounds_;
  DeviceArray<float> exact_;
  std::vector<DeviceArray<std::uint16_t>> storage_;
  std::vector<DeviceDescriptors> lists_;
  std::vector<PairChannel> channels_;
};

}  // namespace

SearchResult nearest(Stream& stream, const Search& search) {
  if (search.channels.front().columns.empty())
    return {std::vector<std::vector<Hit>>(search.limits.size())};
  return DeviceSearch(stream, search).run();
}

}  // namespace shapedex::kernels::cuda
