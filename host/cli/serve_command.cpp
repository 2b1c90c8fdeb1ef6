// The command that serves an index to a browser and to other programs.
#include "host/cli/serve_command.h"

#include <unistd.h>

#include "host/cli/terminal.h"
#include "host/io/file.h"
#include "host/mesh/worker/process.h"

namespace shapedex::cli {
namespace {

commands::Option duration_option(std::string name, std::string help, double& seconds) {
  const auto set = [&seconds](std::string_view text) {
    const double unit = text.ends_with('h') ? 3600 : text.ends_with('m') ? 60 : 1;
    if (unit > 1 || text.ends_with('s')) text.remove_suffix(1);
    seconds = unit * commands::number_of(text, 0.01, 1e6 / unit);
  };
  return {std::move(name), "TIME", std::move(help), commands::Option::kText, set};
}

}  // namespace

commands::OptionList ServeCommand::declare() {
  using namespace commands;
  OptionList updating{
      path(Option::kMesh, "update", "PATH",
           "What an update indexes (default: the whole of the index's folders); may be repeated",
           settings.update.paths)};
  const OptionList of_index = index_options(settings.update);
  for (const char* name : {"exclude", "prune"}) updating.push_back(*of_index.find(name));
  for (Option& option : updating) option.needing("update-every");
  const auto set_upload = [this](const std::string& size) {
    settings.limits.upload_bytes = bytes_of_size(size);
  };
  return {
      path(Option::kIndex, "collection", "DB", "The index", settings.index).positional().required(),
      whole("port", "Listen on this port (default: 8137); 0 picks a free one", settings.port, 0,
            UINT16_MAX),
      text("host", "ADDRESS",
           "Listen on this address (default: 127.0.0.1). Nothing is encrypted: TLS belongs to a "
           "proxy",
           settings.address),
      text("allow-host", "NAME", "Answer under this name too, such as a proxy's; may be repeated",
           settings.host_names),
      duration_option("update-every", "Update the index this often, such as 30s, 10m or 2h",
                      settings.update_seconds),
      updating,
      Option{"max-upload", "SIZE", "The largest upload (default: 256M)", Option::kWhole,
             set_upload},
      whole("queue", "How many requests may wait for each kind of work (default: 128)",
            settings.limits.queue, 0, 1 << 20),
      duration_option("timeout", "The longest that a request may take (default: 60s)",
                      settings.limits.seconds),
      search_metric_options(settings.metric),
      device_options(options)};
}

int ServeCommand::run(commands::Console& console) {
  if (settings.address.empty()) throw UsageError("--host needs an address");
  if (serve != nullptr) {
    serve(settings, options, console, [] { return interrupt_signal() != 0; });
    return commands::kDone;
  }
  std::string program = find_worker_program("shapedex-server");
  std::vector<char*> words(arguments.begin(), arguments.end());
  words[0] = program.data();
  words.push_back(nullptr);
  execv(program.c_str(), words.data());
  throw_file_error("start", program);
}

commands::CommandType serve_command() {
  return {"serve", "Search and browse an index from a web page, or from other programs",
          "models.idx --update-every 10m", commands::make_command<ServeCommand>};
}

}  // namespace shapedex::cli
