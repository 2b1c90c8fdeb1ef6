// The part of the CUDA runtime API that the kernels use. One lock guards it all.
#include <sanitizer/asan_interface.h>
#include <thrust/system_error.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "tests/simt/block.h"
#include "tests/simt/simt.h"

// NOLINTBEGIN(readability-identifier-naming): the runtime's names for its handles.
struct CUstream_st {
  int device;
  std::deque<std::function<void()>> queue;
  std::uint64_t queued = 0;
  bool has_launched = false;
};

struct CUmemPoolHandle_st {
  int device;
};

struct CUevent_st {
  cudaStream_t stream = nullptr;
  std::uint64_t position = 0;
};
// NOLINTEND(readability-identifier-naming)

namespace simt {
namespace {

struct Allocation {
  std::size_t bytes;
  int device;
};

struct Runtime {
  std::recursive_mutex mutex;
  Machine machine;
  std::map<char*, Allocation> allocations;
  std::map<int, std::size_t> used_bytes;
  std::map<int, std::uint64_t> launches;
  std::uint64_t streams_used = 0;
  std::uint64_t failed_allocations = 0;
  std::uint64_t uploaded_bytes = 0;
  bool has_new_launch = false;
  std::uint64_t round_trips = 0;
  int live_pools = 0;
  int open_device = -1;
  cudaError_t failure = cudaSuccess;  // Lasts, as after a real fault.
} runtime;

thread_local int current_device = 0;
thread_local cudaError_t last_error = cudaSuccess;

// A bug in the code under test, which a real device might let pass.
void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "SIMT harness: %s\n", rule);
  std::abort();
}

template <class Work>
cudaError_t call(const Work& work) {
  const std::lock_guard lock(runtime.mutex);
  cudaError_t status = runtime.failure == cudaSuccess ? work() : runtime.failure;
  if (runtime.failure != cudaSuccess) status = runtime.failure;
  if (status != cudaSuccess) last_error = status;
  return status;
}

void set_open_device(int device) {
  runtime.open_device = device;
  for (const auto& [memory, allocation] : runtime.allocations) {
    if (allocation.device == device) {
      __asan_unpoison_memory_region(memory, allocation.bytes);
    } else {
      __asan_poison_memory_region(memory, allocation.bytes);
    }
  }
}

bool is_on_device(const void* address, std::size_t bytes, int device) {
  auto* const start = static_cast<char*>(const_cast<void*>(address));
  auto next = runtime.allocations.upper_bound(start);
  if (next == runtime.allocations.begin()) return false;
  const auto& [memory, allocation] = *--next;
  return allocation.device == device && start + bytes <= memory + allocation.bytes;
}

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
  require(stream->device == current_device, "a stream was used while another device was current");
  stream->queue.push_back(std::move(work));
  ++stream->queued;
  return cudaSuccess;
}

cudaError_t run_until(cudaStream_t stream, std::uint64_t position) {
  const int was_open = runtime.open_device;
  set_open_device(stream->device);
  for (; stream->queued - stream->queue.size() < position; stream->queue.pop_front())
    stream->queue.front()();
  set_open_device(was_open);
  return cudaSuccess;
}

void run_grid(dim3 blocks, unsigned threads, std::size_t shared_bytes,
              const std::function<void()>& thread) {
  if (runtime.machine.launches_until_failure-- == 0) runtime.failure = cudaErrorLaunchFailure;
  const bool reverse = runtime.machine.reverse_order;
  const std::uint64_t count = std::uint64_t{blocks.x} * blocks.y * blocks.z;
  for (std::uint64_t i = 0; i < count && runtime.failure == cudaSuccess; ++i) {
    const std::uint64_t number = reverse ? count - 1 - i : i;
    blockIdx = {static_cast<unsigned>(number % blocks.x),
                static_cast<unsigned>(number / blocks.x % blocks.y),
                static_cast<unsigned>(number / blocks.x / blocks.y)};
    require(run_block(threads, shared_bytes, reverse, thread),
            "only part of a warp reached a warp barrier");
  }
}

}  // namespace

void reset(const Machine& machine) {
  const std::lock_guard lock(runtime.mutex);
  runtime.machine = machine;
  runtime.launches.clear();
  runtime.streams_used = 0;
  runtime.failed_allocations = 0;
  runtime.uploaded_bytes = runtime.round_trips = 0;
  runtime.failure = last_error = cudaSuccess;
}

Usage usage() {
  const std::lock_guard lock(runtime.mutex);
  Usage usage{{}, runtime.streams_used, runtime.failed_allocations};
  usage.uploaded_bytes = runtime.uploaded_bytes;
  usage.round_trips = runtime.round_trips;
  for (int device = 0; device < runtime.machine.devices; ++device)
    usage.launches.push_back(runtime.launches[device]);
  for (const auto& [memory, allocation] : runtime.allocations) usage.live_bytes += allocation.bytes;
  usage.live_pools = runtime.live_pools;
  return usage;
}

void launch(dim3 blocks, unsigned threads, std::size_t shared_bytes, cudaStream_t stream,
            std::function<void()> thread) {
  call([&] {
    // Hopper's limits, for a kernel that has not asked for more shared memory.
    const bool fits = blocks.x - 1 < INT32_MAX && blocks.y - 1 < 65535 && blocks.z - 1 < 65535 &&
                      threads - 1 < 1024 && shared_bytes <= 48 * 1024;
    if (!fits) return cudaErrorInvalidConfiguration;
    ++runtime.launches[stream->device];
    runtime.has_new_launch = true;
    if (!std::exchange(stream->has_launched, true)) ++runtime.streams_used;
    return enqueue(stream, [=] { run_grid(blocks, threads, shared_bytes, thread); });
  });
}

std::shared_ptr<void> open_device_memory(cudaStream_t stream) {
  std::unique_lock lock(runtime.mutex);
  run_until(stream, stream->queued);
  if (runtime.failure != cudaSuccess) {
    throw thrust::system_error(runtime.failure, thrust::generic_category(),
                               "unspecified launch failure");
  }
  set_open_device(stream->device);
  return {lock.release(), [](std::recursive_mutex* mutex) {
            set_open_device(-1);
            mutex->unlock();
          }};
}

}  // namespace simt

using simt::call;
using simt::runtime;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cudaError_t cudaGetLastError() { return std::exchange(simt::last_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorMemoryAllocation       ? "out of memory"
         : error == cudaErrorNoDevice             ? "no CUDA-capable device is detected"
         : error == cudaErrorInvalidConfiguration ? "invalid configuration argument"
                                                  : "unspecified launch failure";
}

cudaError_t cudaGetDeviceCount(int* count) {
  return call(
      [&] { return (*count = runtime.machine.devices) > 0 ? cudaSuccess : cudaErrorNoDevice; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  std::snprintf(properties->name, sizeof properties->name, "SIMT harness");
  properties->totalGlobalMem = runtime.machine.memory_bytes;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  simt::current_device = device;
  return call([] { return cudaSuccess; });
}

// There is no default pool here, so code that uses or changes one does not link.
cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return call([&] {
    simt::require(properties->allocType == cudaMemAllocationTypePinned &&
                      properties->location.type == cudaMemLocationTypeDevice,
                  "a pool is not of a device's memory");
    *pool = new CUmemPoolHandle_st{properties->location.id};
    ++runtime.live_pools;
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/,
                                    void* /*value*/) {
  return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  const std::lock_guard lock(runtime.mutex);
  delete pool;
  --runtime.live_pools;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = new CUstream_st{simt::current_device, {}};
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const std::lock_guard lock(runtime.mutex);
  simt::run_until(stream, stream->queued);  // Even after a failure, so that memory is freed.
  return call([] { return cudaSuccess; });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const cudaError_t status = cudaStreamSynchronize(stream);
  delete stream;
  return status;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call([&] {
    *event = {stream, stream->queued};
    return cudaSuccess;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&] {
    if (std::exchange(runtime.has_new_launch, false)) ++runtime.round_trips;
    return event->stream == nullptr ? cudaSuccess : simt::run_until(event->stream, event->position);
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  *memory = std::malloc(bytes);
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* memory) {
  std::free(memory);
  return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void** memory, std::size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return call([&] {
    simt::require(pool->device == stream->device, "a stream used another device's pool");
    std::size_t& used = runtime.used_bytes[stream->device];
    if (used + bytes > runtime.machine.memory_bytes) {
      ++runtime.failed_allocations;
      return cudaErrorMemoryAllocation;
    }
    used += bytes;
    *memory = std::memset(std::malloc(bytes), 0xFF, bytes);
    runtime.allocations[static_cast<char*>(*memory)] = {bytes, stream->device};
    if (runtime.open_device != stream->device) __asan_poison_memory_region(*memory, bytes);
    return cudaSuccess;
  });
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  const std::lock_guard lock(runtime.mutex);
  // Later work on the stream could have it at once.
  runtime.used_bytes[stream->device] -= runtime.allocations.at(static_cast<char*>(memory)).bytes;
  return simt::enqueue(stream, [memory] {
    runtime.allocations.erase(static_cast<char*>(memory));
    std::free(memory);
  });
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  return call([&] {
    simt::require(simt::is_on_device(memory, bytes, stream->device),
                  "a fill is not inside device memory");
    return simt::enqueue(stream, [=] { std::memset(memory, value, bytes); });
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return call([&] {
    simt::require(
        simt::is_on_device(to, bytes, stream->device) == (kind == cudaMemcpyHostToDevice) &&
            simt::is_on_device(from, bytes, stream->device) == (kind == cudaMemcpyDeviceToHost),
        "a copy does not go the way it says, or overruns device memory");
    if (kind == cudaMemcpyHostToDevice) runtime.uploaded_bytes += bytes;
    return simt::enqueue(stream, [=] {
      if (runtime.failure == cudaSuccess) std::memcpy(to, from, bytes);
    });
  });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
