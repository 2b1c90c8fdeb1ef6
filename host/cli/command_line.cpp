// The commands' options, handed to CLI11.
#include "host/cli/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "host/cli/serve_command.h"

namespace shapedex::cli {
namespace {

using commands::CommandType;
using commands::Option;

void add_option(CLI::App& app, const Option& option, commands::Given& given) {
  const std::string spelling = fmt::format("{}", fmt::join(spellings_of(option), ","));
  const auto set = [&given, name = option.name](const std::vector<std::string>& values) {
    given[name] = values;
  };
  const std::string help = help_of(option);
  CLI::Option* added = nullptr;
  if (option.type == Option::kFlag) {
    added = app.add_flag_callback(
        spelling, [set] { set({"true"}); }, help);
  } else if (option.form == Option::kSingle) {
    added = app.add_option_function<std::string>(
        spelling, [set](const std::string& value) { set({value}); }, help);
  } else {
    added = app.add_option_function<std::vector<std::string>>(spelling, set, help);
    if (!option.is_positional) added->allow_extra_args(false);
  }
  if (option.is_positional) {
    added->option_text(option.form == Option::kRepeated && spelling != "A B" ? "..." : " ");
  } else if (option.type != Option::kFlag) {
    added->option_text(option.value_text);
  }
  added->required(option.is_required);
}

}  // namespace

std::vector<CommandType> all_commands() {
  std::vector<CommandType> types(commands::command_types().begin(),
                                 commands::command_types().end());
  types.push_back(run_command());
  types.push_back(serve_command());
  return types;
}

std::vector<std::string> spellings_of(const Option& option) {
  if (option.is_positional) return {option.value_text};
  if (option.name == "output") return {"-o", "--output"};
  return {commands::spelling_of(option.name, commands::kCommandLine)};
}

std::string help_of(const Option& option) {
  if (option.needs.empty()) return option.help;
  return option.help + "; needs " + commands::spelling_of(option.needs, commands::kCommandLine);
}

std::variant<CommandLine, int> parse(int argc, char** argv) {
  CLI::App app(kPurpose, "shapedex");
  app.set_version_flag("--version", "shapedex " SHAPEDEX_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(30);
  app.footer(fmt::format(
      "Exit status: {}\n`shapedex COMMAND --help` gives a command's options and an example.",
      kExitStatuses));
  const std::vector<CommandType> types = all_commands();
  CommandLine chosen{};
  for (const CommandType& type : types) {
    CLI::App* own = app.add_subcommand(type.name, type.summary)
                        ->footer(fmt::format("Example: shapedex {} {}", type.name, type.example))
                        ->callback([&] { chosen.type = type; });
    for (const Option& option : type.options(commands::kCommandLine))
      add_option(*own, option, chosen.given);
  }
  try {
    app.parse(argc, argv);
    return chosen;
  } catch (const CLI::ParseError& error) {
    if (app.get_subcommands().empty() && error.get_exit_code() != 0) {
      if (argc > 1) fmt::print(stderr, "'{}' is not a command.\n\n", commands::printable(argv[1]));
      fmt::print(stderr, "{}", app.help());
      return commands::kWrongUsage;
    }
    return app.exit(error) == 0 ? commands::kDone : commands::kWrongUsage;
  }
}

}  // namespace shapedex::cli
