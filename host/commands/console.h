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
};

/// With control characters replaced, so that a file's name cannot drive the terminal.
std::string printable(std::string_view text);

/// Three significant digits and a metric prefix: "12.3M".
std::string abbreviated(double count);

}  // namespace shapedex::commands
