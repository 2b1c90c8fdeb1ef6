#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shapedex {

enum class Device {
  kAuto,  ///< A GPU if it passes a self-test and the work repays its start-up; else the CPU.
  kCpu,
  kCuda
};

struct Progress {
  std::string_view unit;  ///< What is counted, such as "files".
  std::uint64_t done = 0;
  std::uint64_t total = 0;  ///< 0 while it is not known.
  std::uint64_t triangles = 0;
};

class Call;
class Engine;
class Tasks;

/// Takes the bulk of a call's work as tasks. To provide one, implement `Cluster`.
class TaskRunner {
 public:
  virtual ~TaskRunner() = default;

  /// How many tasks can run at once just now. It is asked often, and only sizes the work.
  virtual std::size_t workers() = 0;
  /// For the library's own use.
  virtual std::unique_ptr<Tasks> start(std::string shared, Call& call) = 0;
};

/// How a call runs. Only the device can change a result, and only that of describing a mesh.
/// Callbacks come from any thread, one at a time.
struct Options {
  Device device = Device::kAuto;
  unsigned threads = 0;  ///< 0 for all cores, or as many as the cgroup allows.
  std::uint64_t memory =
      0;  ///< In bytes; 0 for 4 GiB, or half of the machine's or cgroup's if less.

  /// Called about ten times a second. Returning false ends the call with Cancelled.
  std::function<bool(const Progress&)> progress{};
  /// Gets what a person may want to know: the device taken, a repair, a matrix resumed.
  std::function<void(std::string_view)> note{};
  /// Gets each file that cannot be read.
  std::function<void(std::string_view name, std::string_view cause)> skipped{};

  /// Only the GPU of this number, modulo how many there are. By default all of them.
  std::optional<unsigned> gpu{};
  /// Takes the bulk of the work; see cluster.h. `device` is then for its workers too.
  TaskRunner* cluster = nullptr;
  /// Runs the call on this engine, whose threads, memory and GPU's number then hold, and its device
  /// too unless one is chosen here. By default a call sets up an engine for itself.
  const Engine* engine = nullptr;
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
