#include <algorithm>

#include "kernels/cuda/mesh_batch.cuh"

namespace shapedex::kernels::cuda {

MeshBatch::MeshBatch(Stream& stream, std::span<const MeshView> batch) : meshes(batch) {
  std::vector<std::span<const Point>> vertices;
  std::vector<std::span<const Face>> faces;
  for (std::uint32_t mesh = 0; mesh < meshes.size(); ++mesh) {
    vertices.push_back(meshes[mesh].vertices);
    faces.push_back(meshes[mesh].faces);
    const auto count = static_cast<std::uint32_t>(faces.back().size());
    for (std::uint32_t first = 0; first < count; first += kChunkSize) {
      chunks.push_back({mesh, vertex_starts.back(), face_starts.back() + first,
                        std::min(kChunkSize, count - first)});
    }
    vertex_starts.push_back(vertex_starts.back() + vertices.back().size());
    face_starts.push_back(face_starts.back() + count);
  }
  vertices_ = stream.upload(vertices);
  faces_ = stream.upload(faces);
  chunks_ = stream.upload(chunks);
}

DeviceArray<Frame> upload_frames(Stream& stream, std::span<const Pose> poses) {
  std::vector<Frame> frames(poses.size());
  std::transform(poses.begin(), poses.end(), frames.begin(), math::frame_of<float>);
  return stream.upload(frames);
}

}  // namespace shapedex::kernels::cuda
