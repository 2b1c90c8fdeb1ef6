#include "host/runtime/call.h"

#include <fmt/core.h>
#include <tbb/info.h>

#include <algorithm>

#include "host/io/cgroup.h"
#include "host/runtime/devices.h"
#include "host/runtime/large_meshes.h"
#include "kernels/cpu/cpu.h"

namespace shapedex {
namespace {

constexpr std::uint64_t kLeastMemory = std::uint64_t{16} << 20;

std::uint64_t default_memory() {
  return std::clamp(usable_memory() / 2, kLeastMemory, std::uint64_t{4} << 30);
}

// The machine that hands out a cluster's work need not have one.
bool needs_gpu(const Options& options) {
  return options.device == Device::kCuda && options.cluster == nullptr;
}

}  // namespace

Call::Call(const Options& options)
    : options_(options),
      threads_(std::min<unsigned>(options.threads > 0 ? options.threads : cgroup_limits().cores,
                                  tbb::info::default_concurrency())),
      memory_(options.memory > 0 ? options.memory : default_memory()) {
  if (memory_ < kLeastMemory) throw UsageError("the memory budget must be at least 16M");
  if (needs_gpu(options)) backend(0);  // Fails before anything is read or written.
}

bool Call::repays_gpu(double core_seconds) const {
  // An allowance for loading the driver, making a context and running the self-test.
  constexpr double kStartUpSeconds = 1.5;
  return core_seconds / threads_ > kStartUpSeconds;
}

kernels::Backend& Call::backend(double core_seconds) {
  std::call_once(backend_chosen_, [&] {
    const auto tell = [this](std::string_view text) { note(text); };
    if (needs_gpu(options_)) {
      backend_ = tested_cuda_backend(tell, options_.gpu);
    } else if (options_.device != Device::kCpu && repays_gpu(core_seconds) && has_gpu()) {
      try {
        backend_ = tested_cuda_backend(tell, options_.gpu);
        if (options_.device == Device::kAuto)
          backend_ = with_cpu_for_large_meshes(std::move(backend_), tell);
      } catch (const DeviceError& error) {
        note(error.what());
      }
    }
    if (!backend_) backend_ = kernels::cpu::make_backend();
    note(fmt::format("device: {}, {} thread{}", backend_->name(), threads_,
                     threads_ == 1 ? "" : "s"));
  });
  return *backend_;
}

void Call::report(const Progress& progress) {
  using namespace std::chrono_literals;
  if (!options_.progress) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_report_.load()) return;
  const std::lock_guard lock(callbacks_);
  next_report_ = now + 100ms;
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

}  // namespace shapedex
