// What only nvcc can compile. The SIMT harness has its own versions of these.
#pragma once

#ifdef __CUDACC__
#include <cuda_runtime.h>

namespace shapedex::kernels::cuda {

template <class... Parameters, class... Arguments>
void enqueue_kernel(void (*kernel)(Parameters...), dim3 blocks, unsigned threads,
                    std::size_t shared_bytes, cudaStream_t stream, const Arguments&... arguments) {
  kernel<<<blocks, threads, shared_bytes, stream>>>(arguments...);
}

/// The block's dynamic shared memory.
template <class T>
__device__ __forceinline__ T& shared_memory() {
  extern __shared__ uint4 shared_words[];
  return *reinterpret_cast<T*>(shared_words);
}

}  // namespace shapedex::kernels::cuda
#endif
