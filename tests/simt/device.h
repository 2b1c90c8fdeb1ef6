// Included ahead of each .cu source: what nvcc would provide, and host versions of
// intrinsics.cuh.
#pragma once

#include <thrust/system/cpp/execution_policy.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <tuple>
#include <utility>

#include "tests/simt/block.h"
#include "tests/simt/simt.h"

#undef __launch_bounds__
#define __launch_bounds__(...)

using std::max;
using std::min;

inline void __syncthreads() { simt::sync_block(); }
inline void __syncwarp() { simt::sync_warp(); }

// Only whole warps are modelled, so masks are not read.
template <class T>
T __shfl_down_sync(unsigned /*mask*/, T value, unsigned step) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  const auto lanes = simt::exchange(bits);
  const unsigned from = threadIdx.x % simt::kWarpSize + step;
  if (from < simt::kWarpSize) std::memcpy(&value, &lanes[from], sizeof value);
  return value;
}

inline unsigned __reduce_add_sync(unsigned /*mask*/, unsigned value) {
  const auto lanes = simt::exchange(value);
  return static_cast<unsigned>(std::accumulate(lanes.begin(), lanes.end(), std::uint64_t{0}));
}

inline int __reduce_min_sync(unsigned /*mask*/, int value) {
  for (const auto lane : simt::exchange(value)) value = min(value, static_cast<int>(lane));
  return value;
}

inline unsigned __ballot_sync(unsigned /*mask*/, bool vote) {
  const auto lanes = simt::exchange(vote ? 1 : 0);
  unsigned votes = 0;
  for (unsigned lane = 0; lane < simt::kWarpSize; ++lane) votes |= lanes[lane] << lane;
  return votes;
}

inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __ffs(unsigned bits) { return bits == 0 ? 0 : std::countr_zero(bits) + 1; }

template <class T>
T atomicAdd(T* address, T value) {
  return std::exchange(*address, *address + value);
}

template <class T>
T atomicMax(T* address, T value) {
  return std::exchange(*address, max(*address, value));
}

template <class T>
T atomicMin(T* address, T value) {
  return std::exchange(*address, min(*address, value));
}

template <class T>
T __ldg(const T* address) {
  return *address;
}

inline unsigned __float_as_uint(float value) { return std::bit_cast<unsigned>(value); }
inline float __uint_as_float(unsigned bits) { return std::bit_cast<float>(bits); }

inline unsigned __vminu2(unsigned a, unsigned b) {
  return min(a & 0xFFFFU, b & 0xFFFFU) | min(a & ~0xFFFFU, b & ~0xFFFFU);
}
inline unsigned __vmaxu2(unsigned a, unsigned b) {
  return max(a & 0xFFFFU, b & 0xFFFFU) | max(a & ~0xFFFFU, b & ~0xFFFFU);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  unsigned result = 0;
  for (unsigned i = 0; i < 4; ++i)
    result |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xFFU) << 8 * i;
  return result;
}

namespace shapedex::kernels::cuda {

template <class... Parameters, class... Arguments>
void enqueue_kernel(void (*kernel)(Parameters...), dim3 blocks, unsigned threads,
                    std::size_t shared_bytes, cudaStream_t stream, const Arguments&... arguments) {
  static_assert(sizeof(std::tuple<Parameters...>) <= 4096, "a kernel's parameters are limited");
  static_assert((std::is_trivially_copyable_v<Parameters> && ...));
  simt::launch(
      blocks, threads, shared_bytes, stream,
      [kernel, copies = std::tuple<Parameters...>(arguments...)] { std::apply(kernel, copies); });
}

template <class T>
T& shared_memory() {
  return *static_cast<T*>(simt::shared_bytes());
}

inline unsigned add_byte_distances(unsigned a, unsigned b, unsigned sum) {
  for (; (a | b) != 0; a >>= 8, b >>= 8)
    sum += max(a & 0xFFU, b & 0xFFU) - min(a & 0xFFU, b & 0xFFU);
  return sum;
}

inline void multiply_bytes(int (&sums)[4], uint4 left, uint2 right) {
  simt::multiply_bytes(sums, {left.x, left.y, left.z, left.w}, {right.x, right.y});
}

/// Thrust's host system, with the device's memory open until the end of the calling statement.
template <class Allocator>
auto emulated_thrust_policy(Allocator& allocator, cudaStream_t stream) {
  using Base = decltype(thrust::cpp::par(allocator));
  struct Policy : Base {
    std::shared_ptr<void> access;
  };
  return Policy{thrust::cpp::par(allocator), simt::open_device_memory(stream)};
}

}  // namespace shapedex::kernels::cuda
