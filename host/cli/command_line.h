#pragma once

#include <variant>

#include "host/commands/command.h"

namespace shapedex::cli {

constexpr const char* kPurpose =
    "Turns collections of 3D meshes into shape descriptors, and compares them.";
constexpr const char* kExitStatuses =
    "0 done, 1 failed, 2 wrong usage, 3 done but some files were skipped.";

std::vector<commands::CommandType> all_commands();
/// With dashes, the short one first. An argument has its value's text instead.
std::vector<std::string> spellings_of(const commands::Option& option);
std::string help_of(const commands::Option& option);

struct CommandLine {
  commands::CommandType type;
  commands::Given given;
};

/// Or the exit status, if there is nothing to run. It checks no value.
std::variant<CommandLine, int> parse(int argc, char** argv);

commands::CommandType run_command();

}  // namespace shapedex::cli
