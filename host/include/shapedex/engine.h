#pragma once

#include <cstdint>
#include <memory>

#include "shapedex/options.h"

namespace shapedex {

/// How often an engine's calls have done work that a later call should not need again.
struct SetUpCounts {
  std::uint64_t back_ends = 0;
  std::uint64_t gpu_tests = 0;
  std::uint64_t descriptor_lists = 0;  ///< Of an index, laid out for a device.
  std::uint64_t cell_indexes = 0;      ///< For approximate search.
  std::uint64_t neighbor_lists = 0;    ///< For re-ranking, one to a shape.
  std::uint64_t page_drops = 0;        ///< Of an index that is too large for the budget.

  bool operator==(const SetUpCounts&) const = default;
};

class Runtime;

/// Threads, devices and a memory budget for many calls. A GPU is started and tested once, when a
/// call first needs it. Calls may come from several threads at once, and then share the threads and
/// divide the budget. Copies of an engine are the same engine.
class Engine {
 public:
  /// Takes the device, the GPU's number, the threads and the memory.
  explicit Engine(const Options& options = {});

  [[nodiscard]] unsigned threads() const;
  [[nodiscard]] std::uint64_t memory() const;
  [[nodiscard]] SetUpCounts counts() const;

  /// For the library's own use.
  [[nodiscard]] Runtime& runtime() const { return *runtime_; }

  bool operator==(const Engine&) const = default;

 private:
  std::shared_ptr<Runtime> runtime_;
};

}  // namespace shapedex
