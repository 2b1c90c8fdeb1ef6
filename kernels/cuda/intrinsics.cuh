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

/// `sum` plus the L1 distance of two words' four bytes. `__vsadu4` would add in a second
/// instruction.
__device__ __forceinline__ unsigned add_byte_distances(unsigned a, unsigned b, unsigned sum) {
  unsigned result;
  asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(sum));
  return result;
}

/// A whole warp adds to `sums` the products of 16 by 8 vectors of 32 signed bytes, on tensor cores.
/// Lane 4g + t gives two words of each of three vectors, from places that depend on t alone: in
/// `left` those of g and g + 8 of the 16, by turns, and in `right` those of g of the 8. It has the
/// sums (g, 2t), (g, 2t + 1), (g + 8, 2t) and (g + 8, 2t + 1).
__device__ __forceinline__ void multiply_bytes(int (&sums)[4], uint4 left, uint2 right) {
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y));
}

}  // namespace shapedex::kernels::cuda
#endif
