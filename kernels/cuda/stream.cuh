// Owners for streams and device memory. Everything is allocated, used and freed in stream order.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "kernels/backend.h"
#include "kernels/cuda/intrinsics.cuh"

namespace shapedex::kernels::cuda {

void check(cudaError_t status);

inline constexpr unsigned kWarp = 32;

constexpr unsigned blocks_for(std::size_t items, std::size_t per_block) {
  return static_cast<unsigned>((items + per_block - 1) / per_block);
}

/// Stream-ordered memory, in the form that Thrust asks for.
struct DeviceAllocator {
  using value_type = char;

  cudaStream_t stream;
  cudaMemPool_t pool;

  [[nodiscard]] char* allocate(std::size_t bytes) const;
  void deallocate(char* memory, std::size_t /*bytes*/) const { (*this)(memory); }
  void operator()(void* memory) const { cudaFreeAsync(memory, stream); }
};

template <class T>
using DeviceArray = std::unique_ptr<T, DeviceAllocator>;

/// For one thread at a time, which must first call `make_current`.
class Stream {
 public:
  explicit Stream(int device);
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  [[nodiscard]] int device() const { return device_; }
  void make_current() const { check(cudaSetDevice(device_)); }
  void wait() const { check(cudaStreamSynchronize(allocator_.stream)); }

  /// Keeps memory that another stream owns from being freed until `return_borrowed`.
  void borrow(std::shared_ptr<const void> memory) { borrowed_.push_back(std::move(memory)); }
  void return_borrowed() {
    if (!borrowed_.empty()) cudaStreamSynchronize(allocator_.stream);
    borrowed_.clear();
  }

  template <class T>
  DeviceArray<T> allocate(std::size_t count) {
    return {reinterpret_cast<T*>(allocator_.allocate(count * sizeof(T))), allocator_};
  }

  template <class T>
  DeviceArray<T> zeros(std::size_t count) {
    DeviceArray<T> array = allocate<T>(count);
    check(cudaMemsetAsync(array.get(), 0, count * sizeof(T), allocator_.stream));
    return array;
  }

  /// Lays the parts end to end on the device. They are free to change once this returns.
  template <class T>
  DeviceArray<T> upload(const std::vector<std::span<const T>>& parts) {
    std::vector<std::span<const std::byte>> bytes;
    std::size_t count = 0;
    for (const auto part : parts) {
      bytes.push_back(std::as_bytes(part));
      count += part.size();
    }
    DeviceArray<T> array = allocate<T>(count);
    copy_to_device(bytes, reinterpret_cast<std::byte*>(array.get()));
    return array;
  }

  template <class T>
  DeviceArray<T> upload(const std::vector<T>& values) {
    return upload(std::vector<std::span<const T>>{values});
  }

  /// Waits for the stream.
  template <class T>
  void download(const T* from, std::span<T> to) {
    copy_to_host(reinterpret_cast<const std::byte*>(from), std::as_writable_bytes(to));
  }

  template <class T>
  std::vector<T> download(const T* from, std::size_t count) {
    std::vector<T> values(count);
    download(from, std::span(values));
    return values;
  }

  template <class T>
  std::vector<std::vector<T>> download_rows(const T* from, std::size_t rows, std::size_t width) {
    const std::vector<T> all = download(from, rows * width);
    std::vector<std::vector<T>> result;
    for (const T* first = all.data(); result.size() < rows; first += width)
      result.emplace_back(first, first + width);
    return result;
  }

  /// `Shared` is what the kernel asks `shared_memory` for. No blocks is no launch.
  template <class Shared = std::byte, class Kernel, class... Arguments>
  void launch(Kernel kernel, dim3 blocks, unsigned threads, const Arguments&... arguments) {
    if (blocks.x == 0 || blocks.y == 0) return;
    enqueue_kernel(kernel, blocks, threads, sizeof(Shared), allocator_.stream, arguments...);
    check(cudaGetLastError());
  }

  DeviceAllocator& allocator() { return allocator_; }

 private:
  // The host fills or empties one pinned buffer while the other is on its way.
  struct Staging {
    void* pinned = nullptr;
    cudaEvent_t sent = nullptr;
  };

  void copy_to_device(std::span<std::span<const std::byte>> parts, std::byte* to);
  void copy_to_host(const std::byte* from, std::span<std::byte> to);
  void release();

  int device_;
  std::shared_ptr<CUmemPoolHandle_st> pool_;
  DeviceAllocator allocator_{};
  std::vector<std::shared_ptr<const void>> borrowed_;
  std::array<Staging, 2> staging_;
  std::size_t staged_ = 0;  // Bytes of the first buffer that uploads may still be reading.
};

}  // namespace shapedex::kernels::cuda
