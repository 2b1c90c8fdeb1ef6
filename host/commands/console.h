#pragma once

#include <string>
#include <string_view>

namespace shapedex::commands {

/// Where a command's results and messages go: a terminal, or a job's files.
class Console {
 public:
  virtual ~Console() = default;

  /// Results. Throws a FileError if they cannot be written.
  virtual void print(std::string_view text) = 0;
  virtual void say(std::string_view message) = 0;
  /// A message that a job repeats at its end.
  virtual void conclude(std::string_view message) { say(message); }
};

/// With control characters replaced, so that a file's name cannot drive the terminal.
std::string printable(std::string_view text);

/// To a micrometre, or to three digits if those are fewer.
std::string millimetres_text(double length);

/// Three significant digits and a metric prefix: "12.3M".
std::string abbreviated(double count);

}  // namespace shapedex::commands
