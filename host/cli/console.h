#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "shapedex/options.h"

namespace shapedex::cli {

/// With control characters replaced, so that a file's name cannot drive the terminal.
std::string printable(std::string_view text);

/// Three significant digits and a metric prefix: "12.3M".
std::string abbreviated(double count);

/// Standard error: messages and, on a terminal, a progress bar below them.
class Console {
 public:
  Console();
  ~Console() { clear_bar(); }

  void say(std::string_view message);
  void show(const Progress& progress);
  void clear_bar();

 private:
  using Clock = std::chrono::steady_clock;

  // Rates count from the first report of a unit, which a resumed job makes part-way.
  struct Start {
    Clock::time_point time;
    std::string unit;
    std::uint64_t done;
  };

  bool is_terminal_;
  bool has_bar_ = false;
  std::optional<Start> start_;
};

/// Makes the first Ctrl-C or SIGTERM a request to stop cleanly. A second one kills.
void catch_interrupts();
/// The signal that was caught, or 0.
int interrupt_signal();

}  // namespace shapedex::cli
