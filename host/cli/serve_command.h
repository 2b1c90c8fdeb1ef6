#pragma once

#include "host/commands/command.h"
#include "host/server/settings.h"

namespace shapedex::cli {

/// Runs the server. Only the program shapedex-server has one.
using Serve = void (*)(const server::Settings&, const Options&, commands::Console&,
                       const std::function<bool()>& should_stop);

struct ServeCommand final : commands::Command {
  commands::OptionList declare() override;
  /// Without `serve`, this process becomes shapedex-server, with the same arguments.
  int run(commands::Console& console) override;

  server::Settings settings;
  Serve serve = nullptr;
  std::span<char*> arguments;
};

commands::CommandType serve_command();

}  // namespace shapedex::cli
