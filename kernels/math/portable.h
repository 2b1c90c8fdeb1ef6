#pragma once

/// Marks a function that is inlined into CPU code and CUDA kernels alike.
#ifdef __CUDACC__
#define SHAPEDEX_FORMULA __host__ __device__ __forceinline__
#else
#define SHAPEDEX_FORMULA inline __attribute__((always_inline))
#endif
