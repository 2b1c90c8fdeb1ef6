// Simpson features. A block owns one chunk of faces, and a thread writes the 11 columns of every
// 256th. A scan then packs the twins of planes through the centre, in face order. Bound by memory:
// 12 bytes in, a gather, and 52 bytes out per face.
#include <thrust/gather.h>
#include <thrust/scan.h>

#include "kernels/cuda/stages.cuh"

namespace shapedex::kernels::cuda {
namespace {

// `values` is [kColumnCount + 1][stride], with the twins' weights last.
__global__ void __launch_bounds__(kChunkThreads)
    simpson_features(DeviceMeshes meshes, const Frame* frames, const float* shape_indices,
                     float* values, std::size_t stride, std::uint32_t* has_twin) {
  const FaceChunk chunk = meshes.chunks[blockIdx.x];
  const Frame frame = frames[chunk.mesh];
  const float* shape = shape_indices + chunk.first_vertex;
  for (unsigned i = threadIdx.x; i < chunk.faces; i += kChunkThreads) {
    const std::size_t face = chunk.first_face + i;
    const auto [a, b, c] = meshes.faces[face];
    const auto source =
        triangle_source(frame, meshes.triangle<float>(chunk, i), shape[a] + shape[b] + shape[c]);
#pragma unroll
    for (int column = 0; column < kColumnCount; ++column) {
      values[column * stride + face] = source.columns[column];
    }
    values[kColumnCount * stride + face] = source.twin_weight;
    has_twin[face] = source.twin_weight > 0 ? 1 : 0;
  }
}

__global__ void __launch_bounds__(kChunkThreads)
    pack_twins(SourceRun faces, const std::uint32_t* slots, float* twins, std::size_t twin_stride) {
  const unsigned face = blockIdx.x * kChunkThreads + threadIdx.x;
  if (face >= faces.size || slots[face] == slots[face + 1]) return;
  const float weight = faces.values[kColumnCount * faces.stride + face];
#pragma unroll
  for (int column = 0; column < kColumnCount; ++column) {
    twins[column * twin_stride + slots[face]] =
        math::twin_column(column, faces.values[column * faces.stride + face], weight);
  }
}

}  // namespace

DeviceSources sources(Stream& stream, const MeshBatch& batch, std::span<const Pose> poses) {
  const auto shape = shape_indices(stream, batch, poses);
  const std::size_t faces = batch.face_starts.back();
  auto values = stream.allocate<float>((kColumnCount + 1) * faces);
  const auto slots = stream.zeros<std::uint32_t>(faces + 1);
  stream.launch(simpson_features, batch.chunks.size(), kChunkThreads, batch.device(),
                upload_frames(stream, poses).get(), shape.get(), values.get(), faces,
                slots.get() + 1);
  thrust::inclusive_scan(stream.thrust(), slots.get(), slots.get() + faces + 1, slots.get());

  const std::size_t bounds = batch.face_starts.size();
  const auto face_starts = stream.upload(batch.face_starts);
  const auto gathered = stream.allocate<std::uint32_t>(bounds);
  thrust::gather(stream.thrust(), face_starts.get(), face_starts.get() + bounds, slots.get(),
                 gathered.get());
  const std::vector<std::uint32_t> twin_starts = stream.download(gathered.get(), bounds);
  const std::size_t twin_count = twin_starts.back();
  auto twins = stream.allocate<float>(kColumnCount * twin_count);
  stream.launch(pack_twins, blocks_for(faces, kChunkThreads), kChunkThreads,
                SourceRun{values.get(), faces, faces}, slots.get(), twins.get(), twin_count);

  DeviceSources result;
  for (std::size_t i = 0; i < poses.size(); ++i) {
    result.runs.push_back(
        {{values.get() + batch.face_starts[i], faces, batch.meshes[i].faces.size()},
         {twins.get() + twin_starts[i], twin_count, twin_starts[i + 1] - twin_starts[i]}});
  }
  result.storage.push_back(std::move(values));
  result.storage.push_back(std::move(twins));
  return result;
}

}  // namespace shapedex::kernels::cuda
