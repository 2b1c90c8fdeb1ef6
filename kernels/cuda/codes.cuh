// Compact codes on CUDA.
#pragma once

#include <memory>
#include <vector>

#include "kernels/code/backend.h"
#include "kernels/cuda/stream_pool.cuh"

namespace shapedex::kernels::cuda {

std::unique_ptr<code::Backend> make_code_backend(StreamPool& streams);

/// The code of each mesh, end to end, from `sums[mesh][pose][bin]`.
DeviceArray<std::int8_t> projected_codes(Stream& stream, const code::Projection& projection,
                                         const double* sums, std::size_t meshes);

}  // namespace shapedex::kernels::cuda
