// Meshes of any sizes, end to end on the device and cut into chunks of equal work.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/cuda/stream.cuh"
#include "kernels/math/scalar.h"

namespace shapedex::kernels::cuda {

/// What one block takes. Chunks are counted from the start of their mesh, so that its sums do not
/// depend on the rest of the batch.
inline constexpr unsigned kChunkSize = 1024;
inline constexpr unsigned kChunkThreads = 256;

struct FaceChunk {
  std::uint32_t mesh;
  std::uint32_t first_face;
  std::uint32_t faces;
};

/// What kernels see of a batch.
struct DeviceMeshes {
  const Point* vertices;
  const Face* faces;  ///< With vertices numbered across the batch.
  const FaceChunk* chunks;

  template <class T>
  [[nodiscard]] SHAPEDEX_FORMULA math::Triangle<T> triangle(const FaceChunk& chunk,
                                                            unsigned face) const {
    return math::triangle_at<T>(vertices, faces[chunk.first_face + face]);
  }
};

class MeshBatch {
 public:
  MeshBatch(Stream& stream, std::span<const MeshView> batch);

  [[nodiscard]] DeviceMeshes device() const {
    return {vertices_.get(), faces_.get(), chunks_.get()};
  }

  /// With the chunks counted from a slab: some consecutive entries of `chunks`.
  [[nodiscard]] DeviceMeshes device(std::span<const FaceChunk> slab) const {
    return {vertices_.get(), faces_.get(), chunks_.get() + (slab.data() - chunks.data())};
  }

  std::span<const MeshView> meshes;
  std::vector<FaceChunk> chunks;
  std::vector<std::uint32_t> vertex_starts{0};  ///< Of each mesh, and then the total.
  std::vector<std::uint32_t> face_starts{0};    ///< Likewise.

 private:
  DeviceArray<Point> vertices_;
  DeviceArray<Face> faces_;
  DeviceArray<FaceChunk> chunks_;
};

using Frame = math::Frame<float>;

DeviceArray<Frame> upload_frames(Stream& stream, std::span<const Pose> poses);

}  // namespace shapedex::kernels::cuda
