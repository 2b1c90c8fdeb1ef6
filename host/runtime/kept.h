// What is kept from one call to the next.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "host/runtime/call.h"

namespace shapedex {

/// Memory of an engine's budget that calls leave alone for as long as this lives.
class Reservation {
 public:
  explicit Reservation(Engine engine) : engine_(std::move(engine)) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation();

  /// Throws a UsageError, naming a budget that would do, if so many more bytes would take this over
  /// half of the budget, or all of the engine's reservations over the whole.
  void require(std::uint64_t bytes, std::string_view purpose) const;
  /// Adds nothing, and returns false, if all of the engine's reservations would pass `limit`.
  bool add_within(std::uint64_t bytes, std::uint64_t limit);
  /// From any thread.
  void add(std::uint64_t bytes);
  void add(std::uint64_t bytes, std::string_view purpose) {
    require(bytes, purpose);
    add(bytes);
  }

 private:
  Engine engine_;
  std::atomic<std::uint64_t> bytes_ = 0;
};

/// While `work` waits for its own loops, the thread takes up nothing else.
void run_isolated(const std::function<void()>& work);

/// Made by the first call that needs it, while any others wait. After a failure the next one tries.
template <class Value>
class Lazy {
 public:
  /// `make` returns a Value, which need not be movable.
  template <class Make>
  const Value& get(Call& call, const Make& make) const {
    if (!is_made_) {
      const auto lock = call.lock(mutex_);
      if (!is_made_)
        run_isolated([&] {
          value_ = std::unique_ptr<Value>(new Value(make()));
        });  // NOLINT(modernize-make-unique)
      is_made_ = true;
    }
    return *value_;
  }

 private:
  mutable std::recursive_timed_mutex mutex_;
  mutable std::atomic<bool> is_made_ = false;
  mutable std::unique_ptr<Value> value_;
};

}  // namespace shapedex
