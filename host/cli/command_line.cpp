// The commands' grammar, handed to CLI11.
#include "host/cli/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

namespace shapedex::cli {
namespace {

using commands::Arguments;
using commands::Command;
using commands::Option;

std::string spelling_of(const Option& option) {
  if (option.is_positional) return option.value_text;
  if (option.name == "output") return "-o,--output";
  return (option.name.size() == 1 ? "-" : "--") + option.name;
}

void add_option(CLI::App& app, const Option& option, Arguments& arguments) {
  const std::string spelling = spelling_of(option);
  const auto set = [&option, &arguments, spelling](const std::string& value) {
    try {
      option.set(arguments, value);
    } catch (const UsageError& error) {
      throw CLI::ValidationError(spelling, error.what());
    }
  };
  CLI::Option* added = nullptr;
  if (option.form == Option::kFlag) {
    added = app.add_flag_callback(
        spelling, [set] { set(""); }, option.help);
  } else if (option.form == Option::kValue) {
    added = app.add_option_function<std::string>(spelling, set, option.help);
  } else {
    const auto set_all = [set](const std::vector<std::string>& values) {
      for (const std::string& value : values) set(value);
    };
    added = app.add_option_function<std::vector<std::string>>(spelling, set_all, option.help);
    if (!option.is_positional) added->allow_extra_args(false);
  }
  if (option.is_positional) {
    added->option_text(option.form == Option::kRepeated && spelling != "A B" ? "..." : " ");
  } else if (option.form != Option::kFlag) {
    added->option_text(option.value_text);
  }
  added->required(option.is_required);
  if (!option.needs.empty()) added->needs("--" + option.needs);
  if (!option.excludes.empty()) added->excludes("--" + option.excludes);
}

// The option is not in the commands' grammar, because a job has one cluster for all its steps.
bool takes_cluster(const Command& command) {
  constexpr std::string_view kNames[]{"index", "neighbors", "matrix", "duplicates", "run"};
  return std::ranges::count(kNames, command.name) > 0;
}

}  // namespace

std::variant<const Command*, int> parse(int argc, char** argv, Arguments& arguments) {
  CLI::App app("Turns collections of 3D meshes into shape descriptors, and compares them.",
               "shapedex");
  app.set_version_flag("--version", "shapedex " SHAPEDEX_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(30);
  app.footer(
      "Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but some files were skipped.\n"
      "`shapedex COMMAND --help` gives a command's options and an example.");
  const Command* chosen = nullptr;
  const auto add_command = [&](const Command& command) {
    CLI::App* own =
        app.add_subcommand(command.name, command.summary)
            ->footer(fmt::format("Example: shapedex {} {}", command.name, command.example))
            ->callback([&] { chosen = &command; });
    for (const Option& option : command.options) add_option(*own, option, arguments);
    if (!takes_cluster(command)) return;
    own->add_option("--cluster", arguments.cluster,
                    "Run on Dask workers: a scheduler file, or tcp://HOST:PORT")
        ->option_text("SCHEDULER");
  };
  for (const Command& command : commands::single_commands()) add_command(command);
  add_command(run_command());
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
