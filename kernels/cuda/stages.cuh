// The steps from meshes to distances, one source file each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/cuda/mesh_batch.cuh"

namespace shapedex::kernels::cuda {

std::vector<Pose> poses(Stream& stream, const MeshBatch& batch);

std::vector<VisibleFrames> visible_frames(Stream& stream, const MeshBatch& batch,
                                          std::span<const Pose> poses);

/// One value for each vertex of the batch. Scratch memory is for about `slab_faces` at a time.
DeviceArray<float> shape_indices(Stream& stream, const MeshBatch& batch,
                                 std::span<const Pose> poses, std::size_t slab_faces);

/// A chunk of one mesh's sources, with their flipped copies: column c of source k is
/// `values[c * stride + k]`.
struct SourceRun {
  const float* values;
  std::size_t stride;
  std::uint32_t size;
  std::uint32_t mesh;
};

struct DeviceSources {
  DeviceArray<float> storage;
  std::vector<SourceRun> runs;  ///< Mesh by mesh.
};

/// The triangles' sources of a slab.
DeviceSources sources(Stream& stream, const MeshBatch& batch, std::span<const FaceChunk> slab,
                      const Frame* frames, const float* shape_indices);

/// [mesh][kImageFloats], for some consecutive meshes, each of which has a camera.
DeviceArray<float> depth_images(Stream& stream, const MeshBatch& batch, std::size_t first_mesh,
                                std::uint32_t count, const Camera* cameras);

struct DeviceSamples {
  DeviceArray<float> values;          ///< [pose][column][sample]
  std::vector<std::uint32_t> starts;  ///< Of each mesh, and then the total.

  /// The first `poses` poses of each mesh, numbered as if each were a mesh.
  [[nodiscard]] DeviceSources runs(std::size_t poses) const;
};

/// Waits for the stream once.
DeviceSamples visible_sources(Stream& stream, const float* images, const Camera* cameras,
                              std::span<const VisibleFrames> frames);

/// Adds to `sums[mesh][bin]` run by run, so that it does not matter where slabs end.
void add_gaussian_sums(Stream& stream, const DeviceSources& sources, const Grid& grid,
                       double* sums);

/// [row][column]
DeviceArray<float> distances(Stream& stream, std::span<const MatchChannel> channels);

/// Of a pair, over its cost in a matrix. On an H100, `match_pairs` refined 1.9e7 pairs/s of the
/// `visible` preset, and the matrix kernel's machine code allows about 3e8.
inline constexpr double kRefiningCost = 16;

SearchResult nearest(Stream& stream, const Search& search);

}  // namespace shapedex::kernels::cuda
