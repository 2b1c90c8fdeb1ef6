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

int run(int argc, char** argv, const ClusterConnector& connect, Terminal& console) {
  commands::Arguments arguments;
  const auto parsed = parse(argc, argv, arguments);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  arguments.options.progress = [&](const Progress& progress) {
    console.show(progress);
    return interrupt_signal() == 0;
  };
  // A command of several stages names its device for each.
  std::string device;
  arguments.options.note = [&](std::string_view text) {
    if (text != device) console.say(text);
    if (text.starts_with("device: ")) device = text;
  };
  const commands::Command& command = *std::get<const commands::Command*>(parsed);
  // An index lists its skipped files. The other commands leave no list, so they name every one.
  const bool leaves_list = command.name == "index" || command.name == "run";
  SkipTally skipped;
  std::uint64_t unnamed = 0;
  arguments.options.skipped = [&](std::string_view name, std::string_view cause) {
    if (skipped.add(cause) > kNamedOfEachKind && leaves_list) {
      ++unnamed;
    } else {
      console.say(fmt::format("skipped {}: {}", name, cause));
    }
  };
  arguments.run.connect = connect;
  const auto cluster = arguments.cluster.empty() ? nullptr : connect(arguments.cluster);
  arguments.options.cluster = cluster.get();
  catch_interrupts(leaves_list || !arguments.output.empty() || cluster != nullptr);
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size then fails like a full disk.
  const int status = command.run(arguments, console);
  tell_skipped(skipped, console);
  if (unnamed > 0) {
    console.say(fmt::format("{} of them are not named above; `shapedex info {}` lists them",
                            unnamed,
                            command.name == "index" ? arguments.output.string() : "INDEX"));
  }
  Terminal::flush();
  return status;
}

}  // namespace

int run_program(int argc, char** argv, const ClusterConnector& connect) {
  Terminal console;
  try {
    return run(argc, argv, connect, console);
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
