#pragma once

/// Marks a function that is inlined into CPU code and CUDA kernels alike.
#ifdef __CUDACC__
#define SHAPEDEX_FORMULA __host__ __device__ __forceinline__
#else
#define SHAPEDEX_FORMULA inline __attribute__((always_inline))
#endif

/// Before a short loop whose arrays must stay in registers.
#if defined(__CUDA_ARCH__)
#define SHAPEDEX_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define SHAPEDEX_UNROLL
#else
#define SHAPEDEX_UNROLL _Pragma("GCC unroll 32")
#endif
