// Simpson features. A block owns one chunk of faces, and a thread writes the 11 columns of every
// 256th. A scan then packs the twins of planes through the centre, in face order. Bound by memory:
// 12 bytes in, a gather, and 52 bytes out per face.
#include <thrust/gather.h>
#include <thrust/scan.h>

#include "kernels/cuda/stages.cuh"

namespace shapedex::kernels::cuda {
namespace {

// `values` is [kTriangleColumns + 1][stride], with the twins' weights last, from the first chunk
// on.
__global__ void __launch_bounds__(kChunkThreads)
    simpson_features(DeviceMeshes meshes, const Frame* frames, const float* shape, float* values,
                     std::size_t stride, std::uint32_t* has_twin) {
  const FaceChunk chunk = meshes.chunks[blockIdx.x];
  const Frame frame = frames[chunk.mesh];
  const std::size_t first = chunk.first_face - meshes.chunks[0].first_face;
  for (unsigned i = threadIdx.x; i < chunk.faces; i += kChunkThreads) {
    const std::size_t face = first + i;
    const auto [a, b, c] = meshes.faces[chunk.first_face + i];
    const auto source =
        triangle_source(frame, meshes.triangle<float>(chunk, i), shape[a] + shape[b] + shape[c]);
#pragma unroll
    for (int column = 0; column < kTriangleColumns; ++column) {
      values[column * stride + face] = source.columns[column];
    }
    values[kTriangleColumns * stride + face] = source.twin_weight;
    has_twin[face] = source.twin_weight > 0 ? 1 : 0;
  }
}

__global__ void __launch_bounds__(kChunkThreads)
    pack_twins(SourceRun faces, const std::uint32_t* slots, float* twins, std::size_t twin_stride) {
  const unsigned face = blockIdx.x * kChunkThreads + threadIdx.x;
  if (face >= faces.size || slots[face] == slots[face + 1]) return;
  const float weight = faces.values[kTriangleColumns * faces.stride + face];
#pragma unroll
  for (int column = 0; column < kTriangleColumns; ++column) {
    twins[column * twin_stride + slots[face]] =
        math::twin_column(column, faces.values[column * faces.stride + face], weight);
  }
}

}  // namespace

DeviceSources sources(Stream& stream, const MeshBatch& batch, std::span<const FaceChunk> slab,
                      const Frame* frames, const float* shape_indices) {
  std::vector<std::uint32_t> starts{0};
  for (const FaceChunk& chunk : slab) starts.push_back(starts.back() + chunk.faces);
  const std::uint32_t faces = starts.back();
  auto values = stream.allocate<float>(std::size_t{kTriangleColumns + 1} * faces);
  const auto slots = stream.zeros<std::uint32_t>(faces + 1);
  stream.launch(simpson_features, slab.size(), kChunkThreads, batch.device(slab), frames,
                shape_indices, values.get(), std::size_t{faces}, slots.get() + 1);
  thrust::inclusive_scan(stream.thrust(), slots.get(), slots.get() + faces + 1, slots.get());

  const auto device_starts = stream.upload(starts);
  const auto gathered = stream.allocate<std::uint32_t>(starts.size());
  thrust::gather(stream.thrust(), device_starts.get(), device_starts.get() + starts.size(),
                 slots.get(), gathered.get());
  const std::vector<std::uint32_t> twin_starts = stream.download(gathered.get(), starts.size());
  const std::size_t twin_count = twin_starts.back();
  auto twins = stream.allocate<float>(kTriangleColumns * twin_count);
  stream.launch(pack_twins, twin_count == 0 ? 0 : blocks_for(faces, kChunkThreads), kChunkThreads,
                SourceRun{values.get(), faces, faces, 0}, slots.get(), twins.get(), twin_count);

  DeviceSources result;
  for (std::size_t i = 0; i < slab.size(); ++i) {
    result.runs.push_back({values.get() + starts[i], faces, slab[i].faces, slab[i].mesh});
    if (const std::uint32_t count = twin_starts[i + 1] - twin_starts[i]; count > 0) {
      result.runs.push_back({twins.get() + twin_starts[i], twin_count, count, slab[i].mesh});
    }
  }
  result.storage.push_back(std::move(values));
  result.storage.push_back(std::move(twins));
  return result;
}

}  // namespace shapedex::kernels::cuda
