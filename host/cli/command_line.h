#pragma once

#include <variant>

#include "host/commands/option.h"

namespace shapedex::cli {

/// The command to run with the arguments, or the exit status if there is none.
std::variant<const commands::Command*, int> parse(int argc, char** argv,
                                                  commands::Arguments& arguments);

const commands::Command& run_command();

}  // namespace shapedex::cli
