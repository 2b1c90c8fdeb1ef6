#pragma once

#include <tbb/task_arena.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string_view>

#include "kernels/backend.h"
#include "shapedex/error.h"
#include "shapedex/options.h"

namespace shapedex {

/// What one public call runs with: threads, a memory budget, a back end and the caller's callbacks.
class Call {
 public:
  explicit Call(const Options& options);

  [[nodiscard]] Device device() const { return options_.device; }
  [[nodiscard]] unsigned threads() const { return threads_; }
  [[nodiscard]] std::uint64_t memory() const { return memory_; }
  [[nodiscard]] Cluster* cluster() const { return options_.cluster; }

  /// Whether work that would take one core this long is worth starting a GPU for.
  [[nodiscard]] bool repays_gpu(double core_seconds) const;
  /// The first call chooses, for about this much work, and says what it took.
  kernels::Backend& backend(double core_seconds);

  [[nodiscard]] bool is_watched() const { return static_cast<bool>(options_.progress); }
  /// Cheap enough to call for every file. Throws Cancelled if the caller says so.
  void report(const Progress& progress);
  void note(std::string_view text);
  void skipped(std::string_view name, std::string_view cause);
  [[nodiscard]] std::uint64_t skipped_count() const { return skipped_; }

 private:
  Options options_;
  unsigned threads_;
  std::uint64_t memory_;
  std::once_flag backend_chosen_;
  std::unique_ptr<kernels::Backend> backend_;
  std::mutex callbacks_;
  std::atomic<std::chrono::steady_clock::time_point> next_report_{};
  std::atomic<std::uint64_t> skipped_ = 0;
};

/// Returns `work()`, with every failure as one of the library's errors.
template <class Work>
auto with_library_errors(const Work& work) {
  try {
    return work();
  } catch (const kernels::DeviceFailure& failure) {
    throw DeviceError(failure.what());
  } catch (const std::filesystem::filesystem_error& failure) {
    throw FileError(failure.path1().string() + ": " + failure.code().message());
  }
}

/// Returns `work(job)`, run on the call's threads.
template <class Work>
auto run_call(const Options& options, const Work& work) {
  return with_library_errors([&] {
    Call call(options);
    return tbb::task_arena(static_cast<int>(call.threads())).execute([&] { return work(call); });
  });
}

}  // namespace shapedex
