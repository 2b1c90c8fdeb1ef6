#pragma once

#include <thrust/system_error.h>

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>

#include "kernels/cuda/stream.cuh"

namespace shapedex::kernels::cuda {

/// Lends each caller a stream of its own, so that one batch's copies overlap another's kernels.
class StreamPool {
 public:
  explicit StreamPool(int devices) {
    constexpr int kStreamsPerDevice = 3;  // One uploading, one computing, one downloading.
    for (int i = 0; i < devices * kStreamsPerDevice; ++i)
      idle_.push_back(&streams_.emplace_back(i % devices));
  }

  template <class Work>
  auto run(const Work& work) {
    const auto give_back = [this](Stream* stream) {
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

 private:
  Stream* take() {
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [this] { return !idle_.empty(); });
    Stream* stream = idle_.front();
    idle_.pop_front();
    return stream;
  }

  std::deque<Stream> streams_;
  std::deque<Stream*> idle_;
  std::mutex mutex_;
  std::condition_variable returned_;
};

}  // namespace shapedex::kernels::cuda
