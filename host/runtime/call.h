#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include "kernels/backend.h"
#include "shapedex/engine.h"
#include "shapedex/error.h"
#include "shapedex/options.h"
#include "shapedex/search.h"

namespace shapedex {

bool has_gpu();

/// The engine that they name, or a new one.
inline Engine engine_of(const Options& options) {
  return options.engine != nullptr ? *options.engine : Engine(options);
}

/// For work that no GPU does, so that it neither starts one nor fails for the lack of one.
inline Options on_cpu(Options options) {
  options.device = Device::kCpu;
  return options;
}

/// Without workers, too.
inline Options on_this_cpu(Options options) {
  options.cluster = nullptr;
  return on_cpu(std::move(options));
}

/// One public call: its share of an engine, the device that it chose and the caller's callbacks.
class Call {
 public:
  /// Throws a DeviceError if it needs a GPU and there is none.
  explicit Call(const Options& options);
  ~Call();

  /// On the engine's threads.
  void run(const std::function<void()>& work);

  [[nodiscard]] const Engine& engine() const { return engine_; }
  [[nodiscard]] Device device() const { return options_.device; }
  [[nodiscard]] unsigned threads() const { return engine_.threads(); }
  /// What was not reserved when the call began, divided among the calls then under way.
  [[nodiscard]] std::uint64_t memory() const { return memory_; }
  /// What takes the bulk of the work as tasks, if anything does.
  [[nodiscard]] TaskRunner* runner() const { return options_.cluster; }

  /// How many cores an H100's kernels equal at describing meshes: see kernels/cuda/README.md.
  static constexpr double kDescribingGpuCores = 90;
  /// Whether a GPU would save more than it takes to start, on work that would take one core this
  /// long and that it does as fast as `gpu_cores`.
  [[nodiscard]] bool repays_gpu(double core_seconds, double gpu_cores = kDescribingGpuCores) const;
  /// The first call chooses, for about this much work, and says what it took.
  kernels::Backend& backend(double core_seconds, double gpu_cores = kDescribingGpuCores);
  /// For pieces of work that a GPU would take longer to start than the CPU does to finish.
  kernels::Backend& cpu();
  /// Those that passed their self-test. Throws a DeviceError if there is none.
  kernels::Backend& gpu();

  [[nodiscard]] bool is_watched() const { return static_cast<bool>(options_.progress); }
  /// Cheap enough to call for every file. Throws Cancelled if the caller says so.
  void report(const Progress& progress);
  void note(std::string_view text);
  void skipped(std::string_view name, std::string_view cause);
  [[nodiscard]] std::uint64_t skipped_count() const { return skipped_; }
  void count(std::uint64_t SetUpCounts::*what, std::uint64_t times = 1);

  /// Waits for a lock that another call may hold for long, and can be cancelled meanwhile.
  std::unique_lock<std::recursive_timed_mutex> lock(std::recursive_timed_mutex& mutex);

  SearchSummary searched;  ///< By all of its searches, which run one at a time.

 private:
  [[nodiscard]] bool needs_gpu() const;

  Options options_;
  Engine engine_;
  std::uint64_t memory_;
  std::once_flag backend_chosen_;
  kernels::Backend* backend_ = nullptr;
  std::unique_ptr<kernels::Backend> gpu_or_cpu_;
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

/// Returns `work(call)`, run on the engine's threads.
template <class Work>
auto run_call(const Options& options, const Work& work) {
  Call call(options);
  if constexpr (std::is_void_v<decltype(work(call))>) {
    call.run([&] { work(call); });
  } else {
    std::optional<decltype(work(call))> result;
    call.run([&] { result.emplace(work(call)); });
    return std::move(*result);
  }
}

}  // namespace shapedex
