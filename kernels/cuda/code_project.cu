// Codes from Gaussian sums: see code::Basis. A block takes one pose of a mesh at a time, and a warp
// one value. Every sum has a fixed order. Bound by reading the matrix from the second-level cache.
#include <algorithm>

#include "kernels/cuda/codes.cuh"
#include "kernels/math/code.h"

namespace shapedex::kernels::cuda {
namespace {

constexpr unsigned kProjectThreads = 256;
constexpr unsigned kProjectWarps = kProjectThreads / kWarp;
// They fill an H100, and each has scratch memory of its own.
constexpr unsigned kProjectBlocks = 1024;

using WarpTotals = double[kProjectWarps];

struct DeviceProjection {
  const float* mean;
  const float* matrix;
  const std::uint16_t* orbits;  // Null if there are no triples.
  const std::uint8_t* kinds;    // Of each triple.
  unsigned bins, columns, rows, values;
  float length, least_length;

  // The centred density, the folded one as [axis][kind][column], and the values.
  [[nodiscard]] SHAPEDEX_FORMULA std::size_t scratch_floats() const {
    return bins + (orbits != nullptr ? 3 * code::kKinds * columns : 0) + values;
  }
};

// Valid in the first lane.
template <class T>
__device__ T warp_total(T value) {
  for (unsigned step = kWarp / 2; step > 0; step /= 2) value += __shfl_down_sync(~0U, value, step);
  return value;
}

// For every thread. It is also a barrier.
__device__ double block_total(double value) {
  auto& totals = shared_memory<WarpTotals>();
  value = warp_total(value);
  if (threadIdx.x % kWarp == 0) totals[threadIdx.x / kWarp] = value;
  __syncthreads();
  double total = 0;
  for (const double part : totals) total += part;
  __syncthreads();
  return total;
}

__device__ void fold_orbits(const DeviceProjection& projection, const float* centred,
                            float* folded) {
  const unsigned columns = projection.columns;
  for (unsigned i = threadIdx.x; i < 3 * columns; i += kProjectThreads) {
    const unsigned axis = i / columns;
    const std::uint16_t* const orbit =
        projection.orbits + axis * code::Projection::kOrbit * columns + i % columns;
    float sums[code::kKinds] = {};
#pragma unroll
    for (unsigned member = 0; member < code::Projection::kOrbit; ++member) {
      const float value = centred[orbit[member * columns]];
#pragma unroll
      for (unsigned kind = 0; kind < code::kKinds; ++kind)
        sums[kind] += __popc(kind & member / 2) % 2 == 0 ? value : -value;
    }
#pragma unroll
    for (unsigned kind = 0; kind < code::kKinds; ++kind)
      folded[(axis * code::kKinds + kind) * columns + i % columns] = sums[kind];
  }
}

__global__ void __launch_bounds__(kProjectThreads)
    project_poses(DeviceProjection projection, const double* all_sums, std::size_t poses,
                  float* scratch, std::int8_t* out) {
  const auto& [mean, matrix, orbits, kinds, bins, columns, rows, count, length, least_length] =
      projection;
  float* const centred = scratch + blockIdx.x * projection.scratch_floats();
  float* const values = centred + bins;
  float* const folded = values + count;
  for (std::size_t pose = blockIdx.x; pose < poses; pose += kProjectBlocks) {
    const double* const sums = all_sums + pose * bins;
    double total = 0;
    for (unsigned bin = threadIdx.x; bin < bins; bin += kProjectThreads) total += sums[bin];
    total = block_total(total);
    for (unsigned bin = threadIdx.x; bin < bins; bin += kProjectThreads)
      centred[bin] = total >= kLeastMass ? math::unit_root(sums[bin], 1 / total) - mean[bin] : 0;
    __syncthreads();
    if (orbits != nullptr) fold_orbits(projection, centred, folded);
    __syncthreads();

    float squares = 0;
    for (unsigned value = threadIdx.x / kWarp; value < count; value += kProjectWarps) {
      const unsigned row = value % rows;
      const float* const vector =
          orbits != nullptr ? folded + (value / rows * code::kKinds + kinds[row]) * columns
                            : centred;
      float sum = 0;
      for (unsigned i = threadIdx.x % kWarp; i < (orbits != nullptr ? columns : bins); i += kWarp)
        sum += matrix[row * columns + i] * vector[i];
      sum = warp_total(sum);
      if (threadIdx.x % kWarp != 0) continue;
      values[value] = sum;
      squares += sum * sum;
    }
    const float factor =
        math::code_factor(static_cast<float>(block_total(squares)), length, least_length);
    for (unsigned value = threadIdx.x; value < count; value += kProjectThreads)
      out[pose * count + value] = math::code_byte(values[value] * factor);
  }
}

}  // namespace

DeviceArray<std::int8_t> projected_codes(Stream& stream, const code::Projection& projection,
                                         const double* sums, std::size_t meshes) {
  const code::Basis& basis = projection.basis();
  std::vector<std::uint8_t> host_kinds;
  for (std::size_t kind = 0; kind < code::kKinds; ++kind)
    host_kinds.resize(basis.sizes.first_triple(kind + 1), kind);
  const auto mean = stream.upload(basis.mean);
  const auto matrix = stream.upload(std::vector<std::span<const float>>{projection.matrix()});
  const auto orbits =
      stream.upload(std::vector<std::span<const std::uint16_t>>{projection.orbits()});
  const auto kinds = stream.upload(host_kinds);
  const DeviceProjection device{
      mean.get(),
      matrix.get(),
      projection.has_triples() ? orbits.get() : nullptr,
      kinds.get(),
      static_cast<unsigned>(projection.bins()),
      static_cast<unsigned>(projection.columns()),
      static_cast<unsigned>(projection.matrix().size() / projection.columns()),
      static_cast<unsigned>(projection.pose_values()),
      basis.length,
      basis.least_length};

  const std::size_t poses = meshes * projection.poses();
  const unsigned blocks = std::min<std::size_t>(poses, kProjectBlocks);
  const auto scratch = stream.allocate<float>(blocks * device.scratch_floats());
  auto bytes = stream.allocate<std::int8_t>(meshes * basis.sizes.values());
  stream.launch<WarpTotals>(project_poses, blocks, kProjectThreads, device, sums, poses,
                            scratch.get(), bytes.get());
  return bytes;
}

}  // namespace shapedex::kernels::cuda
