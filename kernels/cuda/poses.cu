// Pose moments and extents. A block owns one chunk of faces and a thread every 256th of them; the
// host adds a mesh's chunks in order. Thrust's segmented sums would be shorter, but they group
// floating-point terms differently from run to run. Bound by the gather of vertices.
#include "kernels/cuda/stages.cuh"

namespace shapedex::kernels::cuda {
namespace {

struct MomentTerms {
  using Number = double;  // Close eigenvalues magnify any error in the moments.
  using Sums = Moments;

  __device__ static void add(const FaceChunk& /*chunk*/, const math::Triangle<double>& t,
                             double* sums) {
    math::add_moments(t, sums);
  }
};

struct ExtentTerms {
  using Number = float;
  using Sums = Extents;

  const Frame* principal;

  __device__ void add(const FaceChunk& chunk, const math::Triangle<float>& t, float* sums) const {
    math::add_extents(principal[chunk.mesh], t, sums);
  }
};

template <class Terms>
constexpr unsigned kSumCount = std::tuple_size_v<typename Terms::Sums>;

template <class Terms>
using WarpSums = double[kChunkThreads / kWarp][kSumCount<Terms>];

template <class Terms>
__global__ void __launch_bounds__(kChunkThreads)
    sum_chunks(DeviceMeshes meshes, Terms terms, double* chunk_sums) {
  using Number = typename Terms::Number;
  const FaceChunk chunk = meshes.chunks[blockIdx.x];
  Number sums[kSumCount<Terms>] = {};
  for (unsigned face = threadIdx.x; face < chunk.faces; face += kChunkThreads) {
    terms.add(chunk, meshes.triangle<Number>(chunk, face), sums);
  }

  auto& warp_sums = shared_memory<WarpSums<Terms>>();
  const unsigned warps = (min(chunk.faces, kChunkThreads) + kWarp - 1) / kWarp;
  if (threadIdx.x / kWarp < warps) {
#pragma unroll
    for (unsigned i = 0; i < kSumCount<Terms>; ++i) {
      for (unsigned step = kWarp / 2; step > 0; step /= 2) {
        sums[i] += __shfl_down_sync(~0U, sums[i], step);
      }
      if (threadIdx.x % kWarp == 0) warp_sums[threadIdx.x / kWarp][i] = sums[i];
    }
  }
  __syncthreads();
  if (threadIdx.x < kSumCount<Terms>) {
    double sum = 0;
    for (unsigned warp = 0; warp < warps; ++warp) sum += warp_sums[warp][threadIdx.x];
    chunk_sums[blockIdx.x * kSumCount<Terms> + threadIdx.x] = sum;
  }
}

template <class Terms>
std::vector<typename Terms::Sums> sum_meshes(Stream& stream, const MeshBatch& batch, Terms terms) {
  using Sums = typename Terms::Sums;
  const std::size_t chunks = batch.chunks.size();
  const auto on_device = stream.allocate<Sums>(chunks);
  stream.launch<WarpSums<Terms>>(sum_chunks<Terms>, chunks, kChunkThreads, batch.device(), terms,
                                 reinterpret_cast<double*>(on_device.get()));
  const std::vector<Sums> chunk_sums = stream.download(on_device.get(), chunks);
  std::vector<Sums> sums(batch.meshes.size());
  for (std::size_t i = 0; i < chunks; ++i) accumulate(sums[batch.chunks[i].mesh], chunk_sums[i]);
  return sums;
}

}  // namespace

std::vector<Pose> poses(Stream& stream, const MeshBatch& batch) {
  std::vector<Pose> result;
  for (const Moments& moments : sum_meshes(stream, batch, MomentTerms{})) {
    result.push_back(principal_pose(moments));
  }
  const auto principal = upload_frames(stream, result);
  const std::vector<Extents> extents = sum_meshes(stream, batch, ExtentTerms{principal.get()});
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = signed_pose(result[i], extents[i]);
  return result;
}

}  // namespace shapedex::kernels::cuda
