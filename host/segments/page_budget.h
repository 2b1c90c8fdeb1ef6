#pragma once

#include <atomic>
#include <cstdint>

#include "host/runtime/kept.h"
#include "host/segments/model_list.h"

namespace shapedex {

/// Keeps mapped segments within half of a call's memory while models are read. Those that fit are
/// never dropped. The system maps many pages around each one that is read, so for the others only
/// it can say what reading here and there has cost.
class PageBudget {
 public:
  PageBudget(ModelList models, std::uint64_t model_bytes, const Call& call);

  [[nodiscard]] bool fits() const { return fits_; }

  /// Unless the models fit, calls take turns, since each would drop the pages of the others.
  [[nodiscard]] std::unique_lock<std::recursive_timed_mutex> take_turn(Call& call) {
    return fits_ ? std::unique_lock<std::recursive_timed_mutex>() : call.lock(turns_);
  }

  /// The most models that a thread may read before it calls `after_reading`.
  [[nodiscard]] std::size_t stride() const { return stride_; }
  /// It may be called from any thread.
  void after_reading(std::size_t models, Call& call);

  /// Call these before the first tile of a comparison, and after each. `rows` are all of its rows.
  void before_tiles(Call& call) const { drop_beyond(2 * eighth_, call); }
  void after_tile(const ModelList& rows, Call& call) const;
  /// Drops the pages of other models than its own, if there are many.
  void after_band(const ModelList& rows) const;

 private:
  void drop_beyond(std::uint64_t bytes, Call& call) const;
  void drop(Call& call) const;

  ModelList models_;
  std::uint64_t model_bytes_;
  std::uint64_t eighth_;  // Of the memory.
  Reservation reservation_;
  bool fits_;
  std::uint64_t mapped_before_ = 0;
  std::size_t stride_ = UINT32_MAX;
  std::atomic<std::uint64_t> read_ = 0;
  std::recursive_timed_mutex turns_;
};

}  // namespace shapedex
