#include "host/cli/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <system_error>

#include "shapedex/error.h"

namespace shapedex::cli {
namespace {

using commands::abbreviated;
using commands::printable;

std::atomic<int> caught_signal = 0;

std::string clock_text(double seconds) {
  const auto whole = static_cast<long>(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

[[noreturn]] void throw_output_error() {
  throw FileError("cannot write the results: " + std::generic_category().message(errno));
}

// A message that cannot be shown is no reason to stop a job.
void put(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

Terminal::Terminal() : is_terminal_(isatty(STDERR_FILENO) == 1) {}

void Terminal::clear_bar() {
  if (has_bar_) put("\r\033[K");
  has_bar_ = false;
}

void Terminal::print(std::string_view text) {
  clear_bar();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) throw_output_error();
}

void Terminal::flush() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw_output_error();
}

void Terminal::say(std::string_view message) {
  clear_bar();
  std::fflush(stdout);  // So that a message follows the results before it. `flush` sees a failure.
  put(printable(message) + '\n');
}

void Terminal::show(const Progress& progress) {
  if (!is_terminal_) return;
  const auto now = Clock::now();
  if (!start_ || start_->unit != progress.unit || progress.done < start_->done)
    start_ = {now, std::string(progress.unit), progress.done};
  const double seconds = std::chrono::duration<double>(now - start_->time).count();
  if (seconds < 0.1) return;

  const auto count = [&](std::uint64_t value) {
    return value < 10'000'000 ? std::to_string(value) : abbreviated(static_cast<double>(value));
  };
  std::string line = count(progress.done);
  if (progress.total > 0) {
    constexpr std::uint64_t kCells = 20;
    const std::uint64_t done = std::min(progress.done, progress.total);
    line = fmt::format("[{:<{}}] {:3}% {}/{}", std::string(kCells * done / progress.total, '#'),
                       kCells, 100 * done / progress.total, line, count(progress.total));
  }
  line += fmt::format(" {}", progress.unit);
  if (progress.triangles > 0)
    line += fmt::format(", {} triangles/s",
                        abbreviated(static_cast<double>(progress.triangles) / seconds));
  if (progress.total >= progress.done && progress.done > start_->done) {
    line += fmt::format(", {} left",
                        clock_text(seconds * static_cast<double>(progress.total - progress.done) /
                                   static_cast<double>(progress.done - start_->done)));
  }
  put("\r" + line.substr(0, terminal_width() - 1) + "\033[K");
  has_bar_ = true;
}

void catch_interrupts(bool has_work_to_keep) {
  struct sigaction action {};
  action.sa_handler = [](int signal) { caught_signal = signal; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  if (!has_work_to_keep) {
    // Reading one huge file cannot be stopped, and is not worth waiting for.
    action.sa_handler = [](int) { kill(getpid(), caught_signal); };
    sigaction(SIGALRM, &action, nullptr);
    action.sa_handler = [](int signal) {
      constexpr useconds_t kTimeToTidyUp = 700'000;
      caught_signal = signal;
      ualarm(kTimeToTidyUp, 0);
    };
  }
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

int interrupt_signal() { return caught_signal; }

}  // namespace shapedex::cli
