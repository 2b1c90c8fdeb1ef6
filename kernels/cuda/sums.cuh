// Sums over each mesh's faces. A block owns one chunk of faces and a thread every 256th of them;
// the host adds a mesh's chunks in order. Thrust's segmented sums would be shorter, but they group
// floating-point terms differently from run to run. Bound by the gather of vertices.
#pragma once

#include "kernels/cuda/mesh_batch.cuh"

namespace shapedex::kernels::cuda {

template <class Sums>
using WarpSums = double[kChunkThreads / kWarp][std::tuple_size_v<Sums>];

/// Writes the sums over a block's first `threads` threads. All of its threads call this.
template <class Sums, class Number>
__device__ __forceinline__ void sum_block(Number* sums, unsigned threads, Sums* out) {
  constexpr unsigned kCount = std::tuple_size_v<Sums>;
  auto& warp_sums = shared_memory<WarpSums<Sums>>();
  const unsigned warps = (min(threads, kChunkThreads) + kWarp - 1) / kWarp;
  if (threadIdx.x / kWarp < warps) {
#pragma unroll
    for (unsigned i = 0; i < kCount; ++i) {
      for (unsigned step = kWarp / 2; step > 0; step /= 2) {
        sums[i] += __shfl_down_sync(~0U, sums[i], step);
      }
      if (threadIdx.x % kWarp == 0) warp_sums[threadIdx.x / kWarp][i] = sums[i];
    }
  }
  __syncthreads();
  if (threadIdx.x < kCount) {
    double sum = 0;
    for (unsigned warp = 0; warp < warps; ++warp) sum += warp_sums[warp][threadIdx.x];
    reinterpret_cast<double*>(out)[threadIdx.x] = sum;
  }
}

template <class Terms>
__global__ void __launch_bounds__(kChunkThreads)
    sum_chunks(DeviceMeshes meshes, Terms terms, typename Terms::Sums* chunk_sums) {
  using Number = typename Terms::Number;
  const FaceChunk chunk = meshes.chunks[blockIdx.x];
  Number sums[std::tuple_size_v<typename Terms::Sums>] = {};
  for (unsigned face = threadIdx.x; face < chunk.faces; face += kChunkThreads) {
    terms.add(chunk, meshes.triangle<Number>(chunk, face), sums);
  }
  sum_block(sums, chunk.faces, chunk_sums + blockIdx.x);
}

/// One entry for each mesh of the batch, of which `chunks` may cover only some.
template <class Terms>
std::vector<typename Terms::Sums> sum_meshes(Stream& stream, const MeshBatch& batch,
                                             const std::vector<FaceChunk>& chunks, Terms terms) {
  using Sums = typename Terms::Sums;
  const auto device_chunks = stream.upload(chunks);
  DeviceMeshes meshes = batch.device();
  meshes.chunks = device_chunks.get();
  const auto on_device = stream.allocate<Sums>(chunks.size());
  stream.launch<WarpSums<Sums>>(sum_chunks<Terms>, chunks.size(), kChunkThreads, meshes, terms,
                                on_device.get());
  const std::vector<Sums> chunk_sums = stream.download(on_device.get(), chunks.size());
  std::vector<Sums> sums(batch.meshes.size());
  for (std::size_t i = 0; i < chunks.size(); ++i) accumulate(sums[chunks[i].mesh], chunk_sums[i]);
  return sums;
}

}  // namespace shapedex::kernels::cuda
