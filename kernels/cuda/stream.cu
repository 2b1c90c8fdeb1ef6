#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <map>
#include <mutex>
#include <string>

#include "kernels/cuda/stream.cuh"

namespace shapedex::kernels::cuda {
namespace {

// Large enough to fill the bus, small enough that pinning it takes about a millisecond.
constexpr std::size_t kStagingBytes = std::size_t{4} << 20;

constexpr std::size_t kStagingAlignment = 256;

// Streams on one device share a pool, so that what one frees another can use. It ends with the last
// of them. The device's default pool belongs to the rest of the process, and is left as it is.
std::shared_ptr<CUmemPoolHandle_st> pool_of(int device) {
  static std::mutex mutex;
  static std::map<int, std::weak_ptr<CUmemPoolHandle_st>> pools;
  const std::lock_guard lock(mutex);
  if (auto pool = pools[device].lock()) return pool;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  cudaMemPool_t made = nullptr;
  check(cudaMemPoolCreate(&made, &properties));
  std::shared_ptr<CUmemPoolHandle_st> pool(made, cudaMemPoolDestroy);
  // By default a pool hands freed memory back at every wait, and the next batch pays to map it.
  std::uint64_t threshold = std::numeric_limits<std::uint64_t>::max();
  check(cudaMemPoolSetAttribute(made, cudaMemPoolAttrReleaseThreshold, &threshold));
  pools[device] = pool;
  return pool;
}

}  // namespace

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears it, or the next launch would report it again.
  const std::string message = std::string("CUDA: ") + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw OutOfDeviceMemory(message);
  throw DeviceFailure(message);
}

char* DeviceAllocator::allocate(std::size_t bytes) const {
  void* memory = nullptr;
  check(cudaMallocFromPoolAsync(&memory, std::max<std::size_t>(bytes, 1), pool, stream));
  return static_cast<char*>(memory);
}

Stream::Stream(int device) : device_(device) {
  try {
    make_current();
    pool_ = pool_of(device);
    allocator_.pool = pool_.get();
    check(cudaStreamCreateWithFlags(&allocator_.stream, cudaStreamNonBlocking));
    for (Staging& staging : staging_) {
      check(cudaMallocHost(&staging.pinned, kStagingBytes));
      check(cudaEventCreateWithFlags(&staging.sent, cudaEventDisableTiming));
    }
  } catch (...) {
    release();
    throw;
  }
}

Stream::~Stream() { release(); }

void Stream::release() {
  if (allocator_.stream == nullptr) return;
  cudaSetDevice(device_);
  cudaStreamSynchronize(allocator_.stream);
  for (const Staging& staging : staging_) {
    if (staging.sent != nullptr) cudaEventDestroy(staging.sent);
    cudaFreeHost(staging.pinned);
  }
  cudaStreamDestroy(allocator_.stream);
  pool_.reset();
  cudaGetLastError();  // Or a failed GPU's error would be blamed on the next one's first launch.
}

// Small uploads share a buffer. Waiting for one would mean waiting for every kernel before it.
void Stream::copy_to_device(std::span<std::span<const std::byte>> parts, std::byte* to) {
  while (!parts.empty()) {
    if (staged_ == kStagingBytes) {
      std::swap(staging_[0], staging_[1]);
      check(cudaEventSynchronize(staging_[0].sent));
      staged_ = 0;
    }
    std::byte* const pinned = static_cast<std::byte*>(staging_[0].pinned) + staged_;
    const std::size_t room = kStagingBytes - staged_;
    std::size_t filled = 0;
    while (!parts.empty() && filled < room) {
      std::span<const std::byte>& part = parts.front();
      const std::size_t count = std::min(part.size(), room - filled);
      std::copy_n(part.data(), count, pinned + filled);
      filled += count;
      part = part.subspan(count);
      if (part.empty()) parts = parts.subspan(1);
    }
    staged_ += blocks_for(filled, kStagingAlignment) * kStagingAlignment;
    check(cudaMemcpyAsync(to, pinned, filled, cudaMemcpyHostToDevice, allocator_.stream));
    check(cudaEventRecord(staging_[0].sent, allocator_.stream));
    to += filled;
  }
}

void Stream::copy_to_host(const std::byte* from, std::span<std::byte> to) {
  std::span<std::byte> on_its_way;
  while (!to.empty() || !on_its_way.empty()) {
    std::swap(staging_[0], staging_[1]);
    const std::span<std::byte> next = to.first(std::min(to.size(), kStagingBytes));
    if (!next.empty()) {
      check(cudaMemcpyAsync(staging_[0].pinned, from, next.size(), cudaMemcpyDeviceToHost,
                            allocator_.stream));
      check(cudaEventRecord(staging_[0].sent, allocator_.stream));
    }
    check(cudaEventSynchronize(staging_[1].sent));
    std::copy_n(static_cast<const std::byte*>(staging_[1].pinned), on_its_way.size(),
                on_its_way.data());
    on_its_way = next;
    from += next.size();
    to = to.subspan(next.size());
  }
}

}  // namespace shapedex::kernels::cuda
