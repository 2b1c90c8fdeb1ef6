#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <utility>

namespace shapedex {

/// Back-pressure: work waits here until its memory fits the budget. What can never fit runs alone.
class MemoryGate {
 public:
  class Share {
   public:
    Share() = default;
    Share(MemoryGate* gate, std::uint64_t bytes) : gate_(gate), bytes_(bytes) {}
    Share(Share&& other) noexcept : gate_(other.gate_), bytes_(std::exchange(other.bytes_, 0)) {}
    Share& operator=(Share&& other) noexcept {
      std::swap(gate_, other.gate_);
      std::swap(bytes_, other.bytes_);
      return *this;
    }
    ~Share() { resize(0); }

    /// Never waits: the memory is in use already.
    void resize(std::uint64_t bytes) {
      if (bytes == bytes_) return;
      const std::lock_guard lock(gate_->mutex_);
      gate_->used_ += bytes - std::exchange(bytes_, bytes);
      gate_->changed_.notify_all();
    }

    void shrink_to(std::uint64_t bytes) {
      if (bytes < bytes_) resize(bytes);
    }

   private:
    MemoryGate* gate_ = nullptr;
    std::uint64_t bytes_ = 0;
  };

  /// `make_room` is called before any wait, to finish work that is only held back for batching.
  MemoryGate(std::uint64_t budget, std::function<void()> make_room)
      : budget_(budget), make_room_(std::move(make_room)) {}

  Share admit(std::uint64_t bytes) {
    std::unique_lock lock(mutex_);
    const auto fits = [&] { return is_open_ || used_ == 0 || used_ + bytes <= budget_; };
    if (!fits()) {
      ++waiting_;
      lock.unlock();
      make_room_();
      lock.lock();
      changed_.wait(lock, fits);
      --waiting_;
    }
    used_ += bytes;
    return {this, bytes};
  }

  [[nodiscard]] bool has_waiters() {
    const std::lock_guard lock(mutex_);
    return waiting_ > 0;
  }

  /// Lets everyone through, so that a failed job can wind down.
  void open() {
    const std::lock_guard lock(mutex_);
    is_open_ = true;
    changed_.notify_all();
  }

 private:
  std::uint64_t budget_;
  std::function<void()> make_room_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t used_ = 0;
  unsigned waiting_ = 0;
  bool is_open_ = false;
};

}  // namespace shapedex
