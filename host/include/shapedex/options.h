#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shapedex {

enum class Device {
  kAuto,  ///< A GPU if it passes a self-test and the job repays its start-up; else the CPU.
  kCpu,
  kCuda
};

struct Progress {
  std::string_view unit;  ///< What is counted, such as "files".
  std::uint64_t done = 0;
  std::uint64_t total = 0;  ///< 0 while it is not known.
  std::uint64_t triangles = 0;
};

class Cluster;

/// How a job runs. Only the device can change a result, and only that of describing a mesh.
/// Callbacks come from any thread, one at a time.
struct Options {
  Device device = Device::kAuto;
  unsigned threads = 0;  ///< 0 for all cores, or as many as the cgroup allows.
  std::uint64_t memory =
      0;  ///< In bytes; 0 for 4 GiB, or half of the machine's or cgroup's if less.

  /// Called about ten times a second. Returning false ends the job with Cancelled.
  std::function<bool(const Progress&)> progress;
  /// Gets what a person may want to know: the device taken, a repair, a job resumed.
  std::function<void(std::string_view)> note;
  /// Gets each file that cannot be read.
  std::function<void(std::string_view name, std::string_view cause)> skipped;

  /// Only the GPU of this number, modulo how many there are. By default all of them.
  std::optional<unsigned> gpu{};
  /// Takes the bulk of the work; see cluster.h. `device` is then for its workers too.
  Cluster* cluster = nullptr;
};

struct DeviceInfo {
  std::string kind;  ///< "cpu" or "cuda".
  std::string name;
  bool usable = false;
  std::string detail;
};

/// The processor and every GPU, or why there is none. Runs the GPU self-test.
std::vector<DeviceInfo> list_devices();

}  // namespace shapedex
