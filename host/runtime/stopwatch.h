#pragma once

#include <chrono>
#include <ctime>
#include <mutex>
#include <utility>

namespace shapedex {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

  /// The seconds so far; starts again from zero.
  double lap() {
    const auto previous = std::exchange(start_, Clock::now());
    return std::chrono::duration<double>(start_ - previous).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// The processor time that this thread has taken so far.
inline double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// Adds up for how long it is held, which is work that no number of threads can share.
class TimedMutex {
 public:
  void lock() {
    mutex_.lock();
    watch_.lap();
  }
  void unlock() {
    seconds_ += watch_.seconds();
    mutex_.unlock();
  }

  [[nodiscard]] double seconds() {
    const std::lock_guard lock(mutex_);
    return seconds_;
  }

 private:
  std::mutex mutex_;
  Stopwatch watch_;
  double seconds_ = 0;
};

}  // namespace shapedex
