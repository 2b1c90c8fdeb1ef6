#pragma once

#include <tbb/task_arena.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "kernels/backend.h"
#include "shapedex/engine.h"

namespace shapedex {

/// What an Engine holds. Only Engine and Call use it.
class Runtime {
 public:
  struct Gpus {
    std::unique_ptr<kernels::Backend> backend;  ///< Null if none is sound.
    std::string faults;                         ///< Why any was left out.
  };

  explicit Runtime(const Options& options);

  kernels::Backend& cpu();
  /// The first call starts and tests them.
  const Gpus& gpus();
  [[nodiscard]] bool has_started_gpus() const { return has_started_gpus_; }

  void count(std::uint64_t SetUpCounts::*what, std::uint64_t times);
  [[nodiscard]] SetUpCounts counts();

  const Device device;
  const unsigned threads;
  const std::uint64_t memory;
  tbb::task_arena arena;
  std::atomic<unsigned> calls = 0;          ///< Under way.
  std::atomic<std::uint64_t> reserved = 0;  ///< Bytes that outlast a call.

 private:
  std::optional<unsigned> only_gpu_;
  std::once_flag cpu_made_, gpus_started_;
  std::unique_ptr<kernels::Backend> cpu_;
  Gpus gpus_;
  std::atomic<bool> has_started_gpus_ = false;
  std::mutex counts_mutex_;
  SetUpCounts counts_;
};

inline constexpr std::uint64_t kLeastMemory = std::uint64_t{16} << 20;

}  // namespace shapedex
