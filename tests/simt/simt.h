// A stand-in for the CUDA runtime that runs kernels on the host, one fiber to a thread. It finds
// wrong answers, missing barriers, stray accesses and misused streams. It says nothing of speed.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace simt {

struct Machine {
  int devices = 1;
  bool reverse_order = false;  ///< Run blocks, warps and lanes from last to first.
  std::size_t memory_bytes = std::size_t{1} << 32;  ///< Of each device.
  std::uint64_t launches_until_failure = UINT64_MAX;
};

struct Usage {
  std::vector<std::uint64_t> launches;  ///< On each device.
  std::uint64_t streams_used = 0;
  std::uint64_t failed_allocations = 0;
  std::size_t live_bytes = 0;
  int live_pools = 0;
  std::uint64_t uploaded_bytes = 0;
  /// How often the host has waited for an event after launching more kernels.
  std::uint64_t round_trips = 0;
};

/// Also clears a failure and the usage. No stream may be at work.
void reset(const Machine& machine = {});
Usage usage();

/// Queues a kernel. Like all work on a stream, it does not run until something waits for it.
void launch(dim3 blocks, unsigned threads, std::size_t shared_bytes, cudaStream_t stream,
            std::function<void()> thread);

/// Finishes a stream's work and, while the result lives, lets the host touch that device's memory.
/// At any other time AddressSanitizer reports such an access.
std::shared_ptr<void> open_device_memory(cudaStream_t stream);

}  // namespace simt
