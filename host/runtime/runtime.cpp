#include "host/runtime/runtime.h"

#include <fmt/core.h>
#include <tbb/info.h>

#include <algorithm>

#include "host/io/cgroup.h"
#include "host/runtime/call.h"
#include "host/runtime/kept.h"
#include "host/runtime/self_test.h"
#include "kernels/cpu/cpu.h"

namespace shapedex {
namespace {

std::uint64_t default_memory() {
  return std::clamp(usable_memory() / 2, kLeastMemory, std::uint64_t{4} << 30);
}

Runtime::Gpus tested_gpus(std::optional<unsigned> only, Runtime& runtime) {
  try {
    std::vector<kernels::cuda::Device> offered = kernels::cuda::devices();
    if (only && !offered.empty()) offered = {offered[*only % offered.size()]};
    std::vector<kernels::cuda::Device> sound;
    std::string faults;
    for (const auto& device : offered) {
      const std::string fault = fault_of(device);
      runtime.count(&SetUpCounts::gpu_tests, 1);
      if (fault.empty()) {
        sound.push_back(device);
        continue;
      }
      faults += fmt::format("{}GPU {} ({}): {}", faults.empty() ? "" : "; ", device.number,
                            device.name, fault);
    }
    if (sound.empty()) return {nullptr, faults};
    runtime.count(&SetUpCounts::back_ends, 1);
    return {kernels::cuda::make_backend(sound), faults};
  } catch (const kernels::DeviceFailure& failure) {
    return {nullptr, failure.what()};
  }
}

}  // namespace

Runtime::Runtime(const Options& options)
    : device(options.device),
      threads(std::min<unsigned>(options.threads > 0 ? options.threads : cgroup_limits().cores,
                                 tbb::info::default_concurrency())),
      memory(options.memory > 0 ? options.memory : default_memory()),
      arena(static_cast<int>(threads)),
      only_gpu_(options.gpu) {
  if (memory < kLeastMemory) throw UsageError("the memory budget must be at least 16M");
}

kernels::Backend& Runtime::cpu() {
  std::call_once(cpu_made_, [this] {
    cpu_ = kernels::cpu::make_backend();
    count(&SetUpCounts::back_ends, 1);
  });
  return *cpu_;
}

const Runtime::Gpus& Runtime::gpus() {
  std::call_once(gpus_started_, [this] {
    // While it waits for the test's loops, this thread must not take up work that asks again.
    tbb::this_task_arena::isolate([this] { gpus_ = tested_gpus(only_gpu_, *this); });
    has_started_gpus_ = gpus_.backend != nullptr;
  });
  return gpus_;
}

void Runtime::count(std::uint64_t SetUpCounts::*what, std::uint64_t times) {
  const std::lock_guard lock(counts_mutex_);
  counts_.*what += times;
}

SetUpCounts Runtime::counts() {
  const std::lock_guard lock(counts_mutex_);
  return counts_;
}

Engine::Engine(const Options& options) : runtime_(std::make_shared<Runtime>(options)) {}

unsigned Engine::threads() const { return runtime_->threads; }
std::uint64_t Engine::memory() const { return runtime_->memory; }
SetUpCounts Engine::counts() const { return runtime_->counts(); }

Reservation::~Reservation() { engine_.runtime().reserved -= bytes_; }

void Reservation::require(std::uint64_t bytes, std::string_view purpose) const {
  const std::uint64_t needed = std::max(2 * (bytes_ + bytes), engine_.runtime().reserved + bytes);
  if (needed > engine_.memory()) {
    throw UsageError(fmt::format("{} needs a memory budget of {}M for this many models", purpose,
                                 (needed >> 20) + 1));
  }
}

void Reservation::add(std::uint64_t bytes) {
  bytes_ += bytes;
  engine_.runtime().reserved += bytes;
}

bool Reservation::add_within(std::uint64_t bytes, std::uint64_t limit) {
  const bool fits = bytes == 0 || engine_.runtime().reserved + bytes <= limit;
  if (fits) add(bytes);
  return fits;
}

void run_isolated(const std::function<void()>& work) { tbb::this_task_arena::isolate(work); }

bool has_gpu() {
  try {
    return !kernels::cuda::devices().empty();
  } catch (const kernels::DeviceFailure&) {
    return false;
  }
}

std::vector<DeviceInfo> list_devices() {
  Runtime runtime({});
  std::vector<DeviceInfo> list{
      {"cpu", runtime.cpu().name(), true, fmt::format("{} threads", runtime.threads)}};
  try {
    for (const auto& device : kernels::cuda::devices()) {
      const std::string fault = fault_of(device);
      list.push_back({"cuda", device.name, fault.empty(),
                      fault.empty()
                          ? fmt::format("{} GiB, self-test passed", device.memory_bytes >> 30)
                          : fault});
    }
  } catch (const kernels::DeviceFailure& error) {
    list.push_back({"cuda", "", false, error.what()});
  }
  return list;
}

}  // namespace shapedex
