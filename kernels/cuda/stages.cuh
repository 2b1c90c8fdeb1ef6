// The steps from meshes to distances, one source file each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/cuda/mesh_batch.cuh"

namespace shapedex::kernels::cuda {

std::vector<Pose> poses(Stream& stream, const MeshBatch& batch);

/// One value for each vertex of the batch.
DeviceArray<float> shape_indices(Stream& stream, const MeshBatch& batch,
                                 std::span<const Pose> poses);

/// Sources on the device: column c of source k is `values[c * stride + k]`.
struct SourceRun {
  const float* values;
  std::size_t stride;
  std::size_t size;
};

struct DeviceSources {
  std::vector<DeviceArray<float>> storage;
  std::vector<std::vector<SourceRun>> runs;  ///< For each mesh.
};

DeviceSources sources(Stream& stream, const MeshBatch& batch, std::span<const Pose> poses);

std::vector<GaussianSums> gaussian_sums(Stream& stream, const DeviceSources& sources,
                                        const Grid& grid);

void distances(Stream& stream, std::span<const MatchChannel> channels, std::span<float> out);

}  // namespace shapedex::kernels::cuda
