#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "host/index/snapshot.h"
#include "host/schedule/job.h"

namespace shapedex {

/// Throws a UsageError, naming the budget that would do, unless `bytes` fit in half of the job's.
void require_memory(std::uint64_t bytes, std::string_view purpose, const Job& job);

/// Keeps mapped segments within half of a job's memory while models are read here and there. The
/// system maps many pages around each one that is read, so only it can say what that has cost.
class PageBudget {
 public:
  explicit PageBudget(const Job& job);

  /// Call it, from any thread, after reading `count` models of these lists.
  void after_reading(std::initializer_list<ModelList> lists, std::size_t count);

 private:
  std::uint64_t most_bytes_;
  std::uint64_t models_between_looks_;
  std::atomic<std::uint64_t> read_ = 0;
};

}  // namespace shapedex
