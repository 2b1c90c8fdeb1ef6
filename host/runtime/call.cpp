#include "host/runtime/call.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/runtime/large_meshes.h"
#include "host/runtime/runtime.h"

namespace shapedex {
namespace {

constexpr std::chrono::milliseconds kBetweenReports{100};

}  // namespace

Call::Call(const Options& options) : options_(options), engine_(engine_of(options)) {
  Runtime& runtime = engine_.runtime();
  if (options_.device == Device::kAuto) options_.device = runtime.device;
  // Fails before anything is read or written. Starting a GPU that is there can wait.
  if (needs_gpu() && !has_gpu()) backend(0);
  const std::uint64_t unreserved =
      runtime.memory - std::min(runtime.reserved.load(), runtime.memory / 4 * 3);
  memory_ = std::max(unreserved / ++runtime.calls, kLeastMemory);
}

Call::~Call() { --engine_.runtime().calls; }

void Call::run(const std::function<void()>& work) {
  // While it waits for a loop, a thread must not take up another call, which may want its locks.
  with_library_errors(
      [&] { engine_.runtime().arena.execute([&] { tbb::this_task_arena::isolate(work); }); });
}

// A machine that only hands out tasks need not have one.
bool Call::needs_gpu() const { return device() == Device::kCuda && runner() == nullptr; }

bool Call::repays_gpu(double core_seconds, double gpu_cores) const {
  // Loading the driver, making a context and running the self-test, as timed on an H100. After
  // that, an allowance for a few launches and copies.
  constexpr double kStartUpSeconds = 0.3;
  constexpr double kCallSeconds = 0.01;
  return core_seconds * (1.0 / threads() - 1 / gpu_cores) >
         (engine_.runtime().has_started_gpus() ? kCallSeconds : kStartUpSeconds);
}

kernels::Backend& Call::cpu() { return engine_.runtime().cpu(); }

kernels::Backend& Call::gpu() {
  const auto& [backend, faults] = engine_.runtime().gpus();
  if (!backend) throw DeviceError("cannot use CUDA: " + faults);
  if (!faults.empty()) note("not using " + faults);
  return *backend;
}

kernels::Backend& Call::backend(double core_seconds, double gpu_cores) {
  std::call_once(backend_chosen_, [&] {
    if (needs_gpu()) {
      backend_ = &gpu();
    } else if (device() != Device::kCpu && repays_gpu(core_seconds, gpu_cores) && has_gpu()) {
      try {
        backend_ = &gpu();
        if (device() == Device::kAuto) {
          gpu_or_cpu_ = std::make_unique<GpuOrCpu>(*backend_, *this);
          backend_ = gpu_or_cpu_.get();
        }
      } catch (const DeviceError& error) {
        note(error.what());
      }
    }
    if (backend_ == nullptr) backend_ = &cpu();
    note(fmt::format("device: {}, {} thread{}", backend_->name(), threads(),
                     threads() == 1 ? "" : "s"));
  });
  return *backend_;
}

void Call::report(const Progress& progress) {
  if (!options_.progress) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_report_.load()) return;
  const std::lock_guard lock(callbacks_);
  next_report_ = now + kBetweenReports;
  if (!options_.progress(progress)) throw Cancelled("interrupted");
}

void Call::note(std::string_view text) {
  const std::lock_guard lock(callbacks_);
  if (options_.note) options_.note(text);
}

void Call::skipped(std::string_view name, std::string_view cause) {
  ++skipped_;
  const std::lock_guard lock(callbacks_);
  if (options_.skipped) options_.skipped(name, cause);
}

void Call::count(std::uint64_t SetUpCounts::*what, std::uint64_t times) {
  engine_.runtime().count(what, times);
}

std::unique_lock<std::recursive_timed_mutex> Call::lock(std::recursive_timed_mutex& mutex) {
  // ThreadSanitizer does not know of waits by the steady clock.
  while (!mutex.try_lock_until(std::chrono::system_clock::now() + kBetweenReports))
    report({"waiting for another search"});
  return {mutex, std::adopt_lock};
}

}  // namespace shapedex
