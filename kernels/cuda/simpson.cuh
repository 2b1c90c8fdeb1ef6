// Simpson features. A block owns one chunk of faces, and its threads take them in turn. The
// flipped copies of planes through the centre, which are few, are packed behind the chunk's sources
// in face order. Bound by memory: a face brings in 12 bytes and 16 for each new vertex, and sends
// out 44.
#pragma once

#include "kernels/cuda/stages.cuh"

namespace shapedex::kernels::cuda {

inline constexpr unsigned kChosenSimpsonThreads = 256;

struct SimpsonJob {
  DeviceMeshes meshes;
  unsigned chunks;
  const Frame* frames;
  const float* shape_indices;
  float* values;              ///< For each chunk, [column][stride].
  const std::size_t* starts;  ///< Of each chunk's values.
  std::uint32_t* flipped_counts;

  /// Room for a flipped copy of every face, in whole cache lines, so that a warp's store fills one.
  SHAPEDEX_FORMULA static unsigned stride_for(unsigned faces) {
    return (2 * faces + kWarp - 1) / kWarp * kWarp;
  }
};

using FlippedCounts = unsigned[kChunkSize / kWarp];  ///< Among each 32 faces.

__device__ __forceinline__ unsigned flipped_before(const FlippedCounts& counts, unsigned end) {
  unsigned total = 0;
#pragma unroll 1
  for (unsigned i = 0; i < end; ++i) total += counts[i];
  return total;
}

/// With at most 64 registers to a thread, so that enough loads are under way.
template <unsigned kThreads>
__global__ void __launch_bounds__(kThreads, 1024 / kThreads) simpson_features(SimpsonJob job) {
  auto& counts = shared_memory<FlippedCounts>();
  const FaceChunk chunk = job.meshes.chunks[blockIdx.x];
  const Frame frame = job.frames[chunk.mesh];
  const std::size_t stride = SimpsonJob::stride_for(chunk.faces);
  float* const out = job.values + job.starts[blockIdx.x];
  const unsigned lane = threadIdx.x % kWarp;
  // Threads past the end repeat the last face, and store nothing.
  const auto face_at = [&](unsigned i) {
    return job.meshes.faces[chunk.first_face + min(i, chunk.faces - 1)];
  };
  Face next = face_at(threadIdx.x);
  for (unsigned i = threadIdx.x; i - threadIdx.x < chunk.faces; i += kThreads) {
    const Face face = next;
    next = face_at(i + kThreads);
    const float* const shape = job.shape_indices;
    const auto source = triangle_source(frame, math::triangle_at<float>(job.meshes.vertices, face),
                                        shape[face.a] + shape[face.b] + shape[face.c]);
    if (i < chunk.faces) {
#pragma unroll
      for (int c = 0; c < kTriangleColumns; ++c) out[c * stride + i] = source.columns[c];
    }
    const bool has_flipped = i < chunk.faces && source.flipped_weight > 0;
    const unsigned flipped = __ballot_sync(~0U, has_flipped);
    if (lane == 0) counts[i / kWarp] = __popc(flipped);
    __syncthreads();
    if (!has_flipped) continue;
    const unsigned slot =
        chunk.faces + flipped_before(counts, i / kWarp) + __popc(flipped & ((1U << lane) - 1));
#pragma unroll
    for (int c = 0; c < kTriangleColumns; ++c)
      out[c * stride + slot] = math::flipped_column(c, source.columns[c], source.flipped_weight);
  }
  if (threadIdx.x == 0)
    job.flipped_counts[blockIdx.x] = flipped_before(counts, (chunk.faces + kWarp - 1) / kWarp);
}

/// Room on the device for the sources of a slab, which has to outlast it.
class SlabSources {
 public:
  SlabSources(Stream& stream, const MeshBatch& batch, std::span<const FaceChunk> slab,
              const Frame* frames, const float* shape_indices);

  template <unsigned kThreads>
  void compute(Stream& stream) const {
    static_assert(kChunkSize % kThreads == 0);
    stream.launch<FlippedCounts>(simpson_features<kThreads>, job_.chunks, kThreads, job_);
  }

  /// After `compute`. Hands the memory over.
  DeviceSources take(Stream& stream);

 private:
  std::span<const FaceChunk> slab_;
  std::vector<std::size_t> starts_{0};
  DeviceArray<float> values_;
  DeviceArray<std::size_t> device_starts_;
  DeviceArray<std::uint32_t> flipped_counts_;
  SimpsonJob job_{};
};

}  // namespace shapedex::kernels::cuda
