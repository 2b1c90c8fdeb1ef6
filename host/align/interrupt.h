// One pair of large meshes can take minutes, so the loops in this folder let the caller cancel.
#pragma once

#include <cstddef>
#include <functional>
#include <utility>

namespace shapedex::align {

/// While it lasts, work on this thread calls `check` every few milliseconds. That may throw.
class Interruptible {
 public:
  explicit Interruptible(std::function<void()> check)
      : check_(std::move(check)), outer_(std::exchange(state.innermost, this)) {}
  ~Interruptible() { state.innermost = outer_; }
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;

  /// A step is about the work of visiting one face.
  static void after(std::size_t steps) {
    constexpr std::size_t kStepsBetweenChecks = 1 << 15;
    State& own = state;
    if ((own.steps += steps) < own.next_check) return;
    own.next_check = own.steps + kStepsBetweenChecks;
    if (own.innermost != nullptr) own.innermost->check_();
  }

  /// All that this thread has taken.
  static std::size_t steps() { return state.steps; }

 private:
  struct State {
    Interruptible* innermost;
    std::size_t steps, next_check;
  };
  static inline thread_local State state{};

  std::function<void()> check_;
  Interruptible* outer_;
};

}  // namespace shapedex::align
