#pragma once

#include <thrust/system_error.h>

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "kernels/cuda/cuda.h"
#include "kernels/cuda/stream.cuh"

namespace shapedex::kernels::cuda {

/// Lends each caller a stream of its own, so that one batch's copies overlap another's kernels.
class StreamPool {
 public:
  /// One uploading, one computing, one downloading, and one whose caller is choosing poses.
  static constexpr std::size_t kStreamsPerDevice = 4;

  explicit StreamPool(std::span<const Device> devices) {
    for (std::size_t i = 0; i < kStreamsPerDevice; ++i) {
      for (const Device& device : devices) idle_.push_back(&streams_.emplace_back(device.number));
    }
  }

  /// Work that finds the memory taken is tried once more with no other call under way.
  template <class Work>
  auto run(const Work& work) {
    try {
      const std::shared_lock beside_others(turns_);
      return run_on_a_stream(work);
    } catch (const OutOfDeviceMemory&) {
      const std::unique_lock alone(turns_);
      for (const Stream& stream : streams_) stream.wait();  // For the memory that they have freed.
      return run_on_a_stream(work);
    }
  }

 private:
  template <class Work>
  auto run_on_a_stream(const Work& work) {
    const auto give_back = [this](Stream* stream) {
      stream->return_borrowed();
      const std::lock_guard lock(mutex_);
      idle_.push_back(stream);
      returned_.notify_one();
    };
    const std::unique_ptr<Stream, decltype(give_back)> stream(take(), give_back);
    stream->make_current();
    try {
      return work(*stream);
    } catch (const thrust::system_error& error) {
      throw DeviceFailure(std::string("CUDA: ") + error.what());
    }
  }

  Stream* take() {
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [this] { return !idle_.empty(); });
    Stream* stream = idle_.front();
    idle_.pop_front();
    return stream;
  }

  std::deque<Stream> streams_;
  std::deque<Stream*> idle_;
  std::shared_mutex turns_;
  std::mutex mutex_;
  std::condition_variable returned_;
};

}  // namespace shapedex::kernels::cuda
