#pragma once

#include <chrono>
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

}  // namespace shapedex
