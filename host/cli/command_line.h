#pragma once

#include <variant>

#include "host/commands/command.h"

namespace shapedex::cli {

struct CommandLine {
  commands::CommandType type;
  commands::Given given;
};

/// Or the exit status, if there is nothing to run. It checks no value.
std::variant<CommandLine, int> parse(int argc, char** argv);

commands::CommandType run_command();

}  // namespace shapedex::cli
