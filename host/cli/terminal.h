#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "host/commands/console.h"
#include "shapedex/options.h"

namespace shapedex::cli {

/// Results on standard output. On standard error, messages and a progress bar below them.
class Terminal final : public commands::Console {
 public:
  Terminal();
  ~Terminal() override { clear_bar(); }

  void print(std::string_view text) override;
  void say(std::string_view message) override;
  /// Throws a FileError if any result could not be written.
  static void flush();
  void show(const Progress& progress);

 private:
  void clear_bar();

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

/// Makes the first Ctrl-C or SIGTERM a request to stop cleanly. A second one kills. So does a
/// short delay, unless there is work to keep.
void catch_interrupts(bool has_work_to_keep);
/// The signal that was caught, or 0.
int interrupt_signal();

}  // namespace shapedex::cli
