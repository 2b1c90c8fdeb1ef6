// Depth images. A block owns one chunk of faces, and a thread one view of every 16th of them, so a
// warp reads two triangles at a time. Bound by atomic maxima, which the second-level cache
// resolves: three for each pixel of a span. No value that counts is negative, so floats order as
// their bits do.
#include "kernels/cuda/stages.cuh"

namespace shapedex::kernels::cuda {
namespace {

// `cameras` and `images` start at the first chunk's mesh.
__global__ void __launch_bounds__(kChunkThreads)
    draw_chunks(DeviceMeshes meshes, const Camera* cameras, int* images) {
  const FaceChunk chunk = meshes.chunks[blockIdx.x];
  const std::size_t mesh = chunk.mesh - meshes.chunks[0].mesh;
  int* const own = images + mesh * kImageFloats;
  for (unsigned face = threadIdx.x / kViews; face < chunk.faces; face += kChunkThreads / kViews) {
    draw_triangle(cameras[mesh], static_cast<int>(threadIdx.x % kViews),
                  meshes.triangle<float>(chunk, face), [own](int at, float value) {
                    atomicMax(own + at, static_cast<int>(__float_as_uint(value)));
                  });
  }
}

}  // namespace

DeviceArray<float> depth_images(Stream& stream, const MeshBatch& batch,
                                std::span<const FaceChunk> slab, const Camera* cameras) {
  const std::size_t count = slab.back().mesh - slab.front().mesh + 1;
  auto images = stream.zeros<float>(count * kImageFloats);
  stream.launch(draw_chunks, slab.size(), kChunkThreads, batch.device(slab), cameras,
                reinterpret_cast<int*>(images.get()));
  return images;
}

}  // namespace shapedex::kernels::cuda
