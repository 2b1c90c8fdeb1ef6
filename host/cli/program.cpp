#include "host/cli/program.h"

#include <fmt/core.h>

#include <csignal>

#include "host/cli/command_line.h"
#include "host/cli/terminal.h"
#include "host/mesh/skip_tally.h"

namespace shapedex::cli {
namespace {

constexpr std::uint64_t kNamedOfEachKind = 5;

void tell_skipped(const SkipTally& tally, Terminal& console) {
  const std::vector<SkipTally::Row> rows = tally.rows();
  if (!rows.empty()) console.say("files skipped, by cause:");
  for (const auto& [kind, remedy, files] : rows) {
    const std::size_t width = std::to_string(rows.front().files).size();
    console.say(fmt::format("  {:{}}  {}: {}", files, width, kind, remedy));
  }
}

int run(int argc, char** argv, const ClusterConnector& connect, Serve serve, Terminal& console) {
  const auto parsed = parse(argc, argv);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  const auto& [type, given] = std::get<CommandLine>(parsed);
  const std::unique_ptr<commands::Command> command = type.create();
  command->connect = connect;
  if (auto* serving = dynamic_cast<ServeCommand*>(command.get())) {
    serving->serve = serve;
    serving->arguments = {argv, static_cast<std::size_t>(argc)};
  }
  const commands::OptionList options = command->declare().of(commands::kCommandLine);
  for (const commands::Option& option : options)
    commands::set_option(option, options, given, commands::kCommandLine);

  command->options.progress = [&](const Progress& progress) {
    console.show(progress);
    return interrupt_signal() == 0;
  };
  // A command of several stages names its device for each.
  std::string device;
  command->options.note = [&](std::string_view text) {
    if (text != device) console.say(text);
    if (text.starts_with("device: ")) device = text;
  };
  // Without such a list, every skipped file is named.
  const std::string list = command->list_of_skipped();
  SkipTally skipped;
  std::uint64_t unnamed = 0;
  command->options.skipped = [&](std::string_view name, std::string_view cause) {
    if (skipped.add(cause) > kNamedOfEachKind && !list.empty()) {
      ++unnamed;
    } else {
      console.say(fmt::format("skipped {}: {}", name, cause));
    }
  };
  const Engine engine(command->options);
  command->options.engine = &engine;
  catch_interrupts(!list.empty() || given.contains("output") ||
                   command->options.cluster != nullptr);
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size then fails like a full disk.
  const int status = command->run(console);
  tell_skipped(skipped, console);
  if (unnamed > 0) {
    console.say(fmt::format("{} of them are not named above; `shapedex info {}` lists them",
                            unnamed, list));
  }
  Terminal::flush();
  return status;
}

}  // namespace

int run_program(int argc, char** argv, const ClusterConnector& connect, Serve serve) {
  Terminal console;
  try {
    return run(argc, argv, connect, serve, console);
  } catch (const Cancelled&) {
    console.say(
        "interrupted; `index`, `matrix` and `run` keep their work and carry on when run again");
    std::raise(interrupt_signal());  // So that a calling shell stops too.
  } catch (const UsageError& error) {
    console.say(std::string("error: ") + error.what());
    return commands::kWrongUsage;
  } catch (const std::bad_alloc&) {
    console.say("error: out of memory; try a smaller --memory");
  } catch (const std::exception& error) {
    console.say(std::string("error: ") + error.what());
  }
  return commands::kFailed;
}

}  // namespace shapedex::cli
