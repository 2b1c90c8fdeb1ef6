#include "host/cli/program.h"

#include <fmt/core.h>

#include <csignal>

#include "host/cli/command_line.h"
#include "host/cli/terminal.h"

namespace shapedex::cli {
namespace {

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
  arguments.options.skipped = [&](std::string_view name, std::string_view cause) {
    console.say(fmt::format("skipped {}: {}", name, cause));
  };
  arguments.run.connect = connect;
  const auto cluster = arguments.cluster.empty() ? nullptr : connect(arguments.cluster);
  arguments.options.cluster = cluster.get();
  catch_interrupts();
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size then fails like a full disk.
  const int status = std::get<const commands::Command*>(parsed)->run(arguments, console);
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
