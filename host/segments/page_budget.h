#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "host/runtime/call.h"
#include "host/store/snapshot.h"

namespace shapedex {

/// Throws a UsageError, naming the budget that would do, unless `bytes` fit in half of the call's.
void require_memory(std::uint64_t bytes, std::string_view purpose, const Call& call);

/// Keeps mapped segments within half of a call's memory while models are read here and there. The
/// system maps many pages around each one that is read, so only it can say what that has cost.
class PageBudget {
 public:
  PageBudget(const Encoder& encoder, std::vector<ModelList> lists, const Call& call);

  /// The most models that a thread may read before it calls `after_reading`.
  [[nodiscard]] std::size_t stride() const { return stride_; }
  /// It may be called from any thread.
  void after_reading(std::size_t models);
  /// Call it before comparing tiles, which need the room.
  void make_room() const { drop_beyond(2 * eighth_); }

 private:
  void drop_beyond(std::uint64_t bytes) const;

  std::vector<ModelList> lists_;  // None if they fit.
  std::uint64_t mapped_before_;
  std::uint64_t eighth_;  // Of the call's memory.
  std::size_t stride_ = UINT32_MAX;
  std::atomic<std::uint64_t> read_ = 0;
};

}  // namespace shapedex
