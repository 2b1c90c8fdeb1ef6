// Apart from stream.cuh, since Thrust's headers take longer to compile than most kernels do.
#pragma once

#ifdef __CUDACC__
#include <thrust/system/cuda/execution_policy.h>
#endif

#include "kernels/cuda/stream.cuh"

namespace shapedex::kernels::cuda {

/// Makes a Thrust algorithm run in the stream's order, with scratch memory from its pool.
inline auto thrust_policy(Stream& stream) {
  DeviceAllocator& allocator = stream.allocator();
#ifdef __CUDACC__
  return thrust::cuda::par_nosync(allocator).on(allocator.stream);
#else
  return emulated_thrust_policy(allocator, allocator.stream);  // From the SIMT harness.
#endif
}

}  // namespace shapedex::kernels::cuda
