#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "host/ingest/pipeline.h"

namespace shapedex {

/// Takes parsed meshes to the call's device. The CPU works on each at once, on the thread that
/// parsed it. A GPU gets batches from threads that are only there to wait for it, one of which also
/// starts it, so parsing goes on meanwhile for as far as the memory allows.
class Batcher {
 public:
  using Process = std::function<void(std::span<Item>, kernels::Backend&)>;

  /// `stop` is called if one of its own threads fails.
  Batcher(Call& call, double core_seconds, Process process, std::function<void()> stop);
  /// Drops what has not been begun.
  ~Batcher();

  void add(Item item);
  /// Has what waits for a full batch processed without one.
  void flush();
  /// Returns once all is processed, or throws what one of its threads threw. After a `flush`.
  void finish();

 private:
  using Lock = std::unique_lock<std::mutex>;

  void start();
  void run_device();
  void run_batches();
  void process_next(Lock& lock);
  void process_here(Lock& lock);
  void fail();

  Call* call_;
  double core_seconds_;
  Process process_;
  std::function<void()> stop_;

  std::mutex mutex_;
  std::condition_variable changed_;
  kernels::Backend* backend_ = nullptr;  // Null until it has been chosen and started.
  std::size_t batch_faces_ = 0;          // 0 if it wants no batches.
  std::deque<Item> waiting_;
  std::size_t waiting_faces_ = 0;
  bool is_flushing_ = false;
  bool is_closed_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace shapedex
