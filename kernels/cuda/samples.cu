// Sources from depth images. A block counts one mesh's covered pixels; Thrust lists the samples of
// all meshes in order; a block then makes one mesh's features and moments, a thread every 256th
// sample. Bound by memory: the images are read twice.
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/iterator/counting_iterator.h>

#include "kernels/cuda/stages.cuh"
#include "kernels/cuda/sums.cuh"
#include "kernels/cuda/thrust_policy.cuh"

namespace shapedex::kernels::cuda {
namespace {

using Count = std::array<double, 1>;

__global__ void __launch_bounds__(kChunkThreads)
    count_covered(const float* images, Count* covered) {
  const float* own = images + std::size_t{blockIdx.x} * kImageFloats;
  float count = 0;
  for (unsigned i = threadIdx.x; i < kViews * kViewSide * kViewSide; i += kChunkThreads) {
    const unsigned front = i / kViewSide * kRowFloats + i % kViewSide;
    count += fmaxf(own[front], own[front + kViewSide]) > 0 ? 1 : 0;
  }
  sum_block(&count, kChunkThreads, covered + blockIdx.x);
}

struct IsSample {
  const float* images;
  const Sampling* samplings;

  SHAPEDEX_FORMULA bool operator()(std::uint32_t at) const {
    return samplings[at / kImageFloats].takes(Place::of(static_cast<int>(at % kImageFloats)),
                                              images[at]);
  }
};

// The samples of all meshes: column c of sample k is `values[c * stride + k]`.
struct SampleList {
  const std::uint32_t* places;
  const std::uint32_t* starts;  // Of each mesh, and then the total.
  float* values;
  std::size_t stride;
};

__global__ void __launch_bounds__(kChunkThreads)
    sample_features(const float* images, const Camera* cameras, const Sampling* samplings,
                    const ViewAxes* axes, SampleList list, Moments* moments) {
  const std::size_t mesh = blockIdx.x;
  const unsigned first = list.starts[mesh];
  const unsigned end = list.starts[mesh + 1];
  float sums[std::tuple_size_v<Moments>] = {};
  for (unsigned k = first + threadIdx.x; k < end; k += kChunkThreads) {
    const Place place = Place::of(static_cast<int>(list.places[k] % kImageFloats));
    float taps[math::kTapCount];
    math::read_taps(images + mesh * kImageFloats, place, taps, 1);
    float columns[kColumnCount];
    sample_columns(math::matrix_of<float>(&axes->values[0][place.view], kViews), samplings[mesh],
                   cameras[mesh].probe_reach, taps, columns);
    add_sample_moments(math::vector_in(columns, kPX), columns[kWeight], sums);
#pragma unroll
    for (int c = 0; c < kColumnCount; ++c) list.values[c * list.stride + k] = columns[c];
  }
  sum_block(sums, end - first, moments + mesh);
}

// A block owns one pose of one mesh. `posed` is [pose][column][sample].
__global__ void __launch_bounds__(kChunkThreads)
    stretch_samples(SampleList list, const Stretch* stretches, float* posed) {
  const Stretch stretch = stretches[blockIdx.x * kVisiblePoses + blockIdx.y];
  float* const out = posed + std::size_t{blockIdx.y} * kColumnCount * list.stride;
  for (unsigned k = list.starts[blockIdx.x] + threadIdx.x; k < list.starts[blockIdx.x + 1];
       k += kChunkThreads) {
    float columns[kColumnCount];
#pragma unroll
    for (int c = 0; c < kColumnCount; ++c) columns[c] = list.values[c * list.stride + k];
    math::stretch_columns(stretch, columns);
#pragma unroll
    for (int c = 0; c < kColumnCount; ++c) out[c * list.stride + k] = columns[c];
  }
}

DeviceArray<Sampling> samplings_of(Stream& stream, const float* images, std::size_t meshes) {
  const auto covered = stream.allocate<Count>(meshes);
  stream.launch<WarpSums<Count>>(count_covered, meshes, kChunkThreads, images, covered.get());
  std::vector<Sampling> samplings;
  for (const auto [count] : stream.download(covered.get(), meshes))
    samplings.push_back(Sampling::of_coverage(static_cast<int>(count)));
  return stream.upload(samplings);
}

}  // namespace

DeviceSamples visible_sources(Stream& stream, const float* images, const Camera* cameras,
                              std::span<const VisibleFrames> frames) {
  const std::size_t meshes = frames.size();
  const auto samplings = samplings_of(stream, images, meshes);
  const auto places = stream.allocate<std::uint32_t>(meshes * kMostSamples);
  const thrust::counting_iterator<std::uint32_t> pixels(0);
  std::uint32_t* const places_end = thrust::copy_if(
      thrust_policy(stream), pixels, pixels + static_cast<int>(meshes) * kImageFloats, places.get(),
      IsSample{images, samplings.get()});
  std::vector<std::uint32_t> image_starts;
  for (std::uint32_t mesh = 0; mesh <= meshes; ++mesh) image_starts.push_back(mesh * kImageFloats);
  const auto bounds = stream.upload(image_starts);
  const auto starts = stream.allocate<std::uint32_t>(meshes + 1);
  thrust::lower_bound(thrust_policy(stream), places.get(), places_end, bounds.get(),
                      bounds.get() + meshes + 1, starts.get());

  const std::size_t total = places_end - places.get();
  const auto values = stream.allocate<float>(kColumnCount * total);
  const SampleList list{places.get(), starts.get(), values.get(), total};
  const auto device_moments = stream.allocate<Moments>(meshes);
  stream.launch<WarpSums<Moments>>(sample_features, meshes, kChunkThreads, images, cameras,
                                   samplings.get(), stream.upload(std::vector{view_axes()}).get(),
                                   list, device_moments.get());
  const std::vector<Moments> moments = stream.download(device_moments.get(), meshes);
  std::vector<Stretch> poses;
  for (std::size_t mesh = 0; mesh < meshes; ++mesh) {
    for (const Stretch& stretch : stretches(moments[mesh], frames[mesh])) poses.push_back(stretch);
  }
  DeviceSamples result{stream.allocate<float>(kVisiblePoses * kColumnCount * total),
                       stream.download(starts.get(), meshes + 1)};
  stream.launch(stretch_samples, dim3(meshes, kVisiblePoses), kChunkThreads, list,
                stream.upload(poses).get(), result.values.get());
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
