#include <algorithm>

#include "kernels/cuda/mesh_batch.cuh"

namespace shapedex::kernels::cuda {
namespace {

__global__ void __launch_bounds__(kChunkThreads)
    renumber_vertices(const FaceChunk* chunks, const std::uint32_t* vertex_starts,
                      std::uint32_t* corners) {
  const FaceChunk chunk = chunks[blockIdx.x];
  const std::uint32_t first_vertex = vertex_starts[chunk.mesh];
  for (unsigned i = threadIdx.x; i < 3 * chunk.faces; i += kChunkThreads) {
    corners[3 * chunk.first_face + i] += first_vertex;
  }
}

}  // namespace

MeshBatch::MeshBatch(Stream& stream, std::span<const MeshView> batch) : meshes(batch) {
  std::vector<std::span<const Point>> vertices;
  std::vector<std::span<const Face>> faces;
  for (std::uint32_t mesh = 0; mesh < meshes.size(); ++mesh) {
    vertices.push_back(meshes[mesh].vertices);
    faces.push_back(meshes[mesh].faces);
    const auto count = static_cast<std::uint32_t>(faces.back().size());
    for (std::uint32_t first = 0; first < count; first += kChunkSize) {
      chunks.push_back({mesh, face_starts.back() + first, std::min(kChunkSize, count - first)});
    }
    vertex_starts.push_back(vertex_starts.back() + vertices.back().size());
    face_starts.push_back(face_starts.back() + count);
  }
  vertices_ = stream.upload(vertices);
  faces_ = stream.upload(faces);
  chunks_ = stream.upload(chunks);
  stream.launch(renumber_vertices, chunks.size(), kChunkThreads, chunks_.get(),
                stream.upload(vertex_starts).get(), reinterpret_cast<std::uint32_t*>(faces_.get()));
}

DeviceArray<Frame> upload_frames(Stream& stream, std::span<const Pose> poses) {
  std::vector<Frame> frames(poses.size());
  std::transform(poses.begin(), poses.end(), frames.begin(), math::frame_of<float>);
  return stream.upload(frames);
}

}  // namespace shapedex::kernels::cuda
