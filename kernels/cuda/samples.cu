// Sources from depth images. A block lists one mesh's samples in order, and another adds up their
// moments, from which the host chooses the poses. A third then makes their features in each pose.
// Bound by memory: the images' fronts and backs are read once whole, and then around each sample.
#include "kernels/cuda/stages.cuh"
#include "kernels/cuda/sums.cuh"

namespace shapedex::kernels::cuda {
namespace {

constexpr unsigned kListThreads = kViews * kViewSide;
constexpr unsigned kSideMasks = kViewSide / kWarp;  // A bit for each pixel of a row.

// What the host waits for.
struct SampleSummary {
  Moments moments;
  Sampling sampling;
  std::uint32_t count;
};

struct SampledImages {
  const float* images;
  const Camera* cameras;
  const ViewAxes* axes;
  std::uint32_t* places;  // [mesh][kMostSamples]
  SampleSummary* summaries;

  // Before stretching, of one sample of the block's mesh.
  __device__ __forceinline__ void features(unsigned sample, float* columns) const {
    const std::size_t mesh = blockIdx.x;
    const Place place = Place::of(static_cast<int>(places[mesh * kMostSamples + sample]));
    float taps[math::kTapCount];
    math::read_taps(images + mesh * kImageFloats, place, taps, 1);
    sample_columns(math::matrix_of<float>(&axes->values[0][place.view], kViews),
                   summaries[mesh].sampling, cameras[mesh].probe_reach, taps, columns);
  }
};

struct ListShared {
  unsigned covered[kListThreads / kWarp];
  unsigned warp_counts[kListThreads / kWarp];
  unsigned counts[kListThreads];
};

// Of 32 pixels.
__device__ unsigned covered_among(const float* pixels) {
  unsigned mask = 0;
#pragma unroll
  for (unsigned i = 0; i < kWarp; i += 4) {
    const float4 four = *reinterpret_cast<const float4*>(pixels + i);
    mask |= (unsigned{four.x > 0} | unsigned{four.y > 0} << 1 | unsigned{four.z > 0} << 2 |
             unsigned{four.w > 0} << 3)
            << i;
  }
  return mask;
}

// A thread owns one row of one view.
__global__ void __launch_bounds__(kListThreads) list_samples(SampledImages job) {
  auto& shared = shared_memory<ListShared>();
  const std::size_t mesh = blockIdx.x;
  const unsigned warp = threadIdx.x / kWarp;
  const unsigned start = threadIdx.x * kRowFloats;
  unsigned masks[2 * kSideMasks];  // The front's, and then the back's.
#pragma unroll
  for (unsigned i = 0; i < 2 * kSideMasks; ++i)
    masks[i] = covered_among(job.images + mesh * kImageFloats + start + i * kWarp);
  unsigned covered = 0;
#pragma unroll
  for (unsigned i = 0; i < kSideMasks; ++i) covered += __popc(masks[i] | masks[kSideMasks + i]);
  covered = __reduce_add_sync(~0U, covered);
  if (threadIdx.x % kWarp == 0) shared.covered[warp] = covered;
  __syncthreads();

  covered = 0;
  for (const unsigned part : shared.covered) covered += part;
  const Sampling sampling = Sampling::of_coverage(static_cast<int>(covered));
  unsigned count = 0;
#pragma unroll
  for (unsigned i = 0; i < 2 * kSideMasks; ++i) {
    for (unsigned left = masks[i]; left != 0; left &= left - 1) {
      const unsigned bit = __ffs(left) - 1;
      if (!sampling.takes(Place::of(static_cast<int>(start + i * kWarp + bit)), 1))
        masks[i] ^= 1U << bit;
    }
    count += __popc(masks[i]);
  }
  shared.counts[threadIdx.x] = count;
  count = __reduce_add_sync(~0U, count);
  if (threadIdx.x % kWarp == 0) shared.warp_counts[warp] = count;
  __syncthreads();

  unsigned next = 0;
  for (unsigned earlier = 0; earlier < warp; ++earlier) next += shared.warp_counts[earlier];
  for (unsigned earlier = warp * kWarp; earlier < threadIdx.x; ++earlier)
    next += shared.counts[earlier];
#pragma unroll
  for (unsigned i = 0; i < 2 * kSideMasks; ++i) {
    for (unsigned left = masks[i]; left != 0; left &= left - 1)
      job.places[mesh * kMostSamples + next++] = start + i * kWarp + __ffs(left) - 1;
  }
  if (threadIdx.x + 1 < kListThreads) return;
  job.summaries[mesh].sampling = sampling;
  job.summaries[mesh].count = next;
}

// In this and the next, a thread takes every 256th sample.
__global__ void __launch_bounds__(kChunkThreads) sum_samples(SampledImages job) {
  SampleSummary& summary = job.summaries[blockIdx.x];
  float sums[std::tuple_size_v<Moments>] = {};
  for (unsigned k = threadIdx.x; k < summary.count; k += kChunkThreads) {
    float columns[kColumnCount];
    job.features(k, columns);
    add_sample_moments(math::vector_in(columns, kPX), columns[kWeight], sums);
  }
  sum_block(sums, summary.count, &summary.moments);
}

struct PosedMesh {
  Stretch stretches[kVisiblePoses];
  std::uint32_t start;
};

// `posed` is [pose][column][sample of any mesh], with columns `stride` apart.
__global__ void __launch_bounds__(kChunkThreads)
    pose_samples(SampledImages job, const PosedMesh* meshes, std::size_t stride, float* posed) {
  const PosedMesh& mesh = meshes[blockIdx.x];
  for (unsigned k = threadIdx.x; k < job.summaries[blockIdx.x].count; k += kChunkThreads) {
    float plain[kColumnCount];
    job.features(k, plain);
#pragma unroll
    for (unsigned pose = 0; pose < kVisiblePoses; ++pose) {
      float columns[kColumnCount];
#pragma unroll
      for (int c = 0; c < kColumnCount; ++c) columns[c] = plain[c];
      math::stretch_columns(mesh.stretches[pose], columns);
#pragma unroll
      for (int c = 0; c < kColumnCount; ++c)
        posed[(pose * kColumnCount + c) * stride + mesh.start + k] = columns[c];
    }
  }
}

}  // namespace

DeviceSamples visible_sources(Stream& stream, const float* images, const Camera* cameras,
                              std::span<const VisibleFrames> frames) {
  const std::size_t count = frames.size();
  const auto axes = stream.upload(std::vector{view_axes()});
  const auto places = stream.allocate<std::uint32_t>(count * kMostSamples);
  const auto summaries = stream.zeros<SampleSummary>(count);
  const SampledImages job{images, cameras, axes.get(), places.get(), summaries.get()};
  stream.launch<ListShared>(list_samples, count, kListThreads, job);
  stream.launch<WarpSums<Moments>>(sum_samples, count, kChunkThreads, job);

  std::vector<std::uint32_t> starts{0};
  std::vector<PosedMesh> meshes;
  for (const SampleSummary& summary : stream.download(summaries.get(), count)) {
    const auto [first, second] = stretches(summary.moments, frames[meshes.size()]);
    meshes.push_back({{first, second}, starts.back()});
    starts.push_back(starts.back() + summary.count);
  }
  const std::size_t total = starts.back();
  DeviceSamples result{stream.allocate<float>(kVisiblePoses * kColumnCount * total),
                       std::move(starts)};
  stream.launch(pose_samples, count, kChunkThreads, job, stream.upload(meshes).get(), total,
                result.values.get());
  return result;
}

DeviceSources DeviceSamples::runs(std::size_t poses) const {
  DeviceSources result;
  const std::size_t stride = starts.back();
  for (std::uint32_t list = 0; list < (starts.size() - 1) * poses; ++list) {
    const std::uint32_t end = starts[list / poses + 1];
    for (std::uint32_t first = starts[list / poses]; first < end; first += kChunkSize) {
      result.runs.push_back({values.get() + list % poses * kColumnCount * stride + first, stride,
                             std::min(kChunkSize, end - first), list});
    }
  }
  return result;
}

}  // namespace shapedex::kernels::cuda
