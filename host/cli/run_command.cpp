// The command that runs a job file.
#include <fmt/format.h>

#include <algorithm>

#include "host/cli/command_line.h"
#include "shapedex/job.h"

namespace shapedex::cli {
namespace {

using namespace commands;

void print_tasks(const JobSummary& summary, bool is_plan, Format format, Console& console) {
  Table table(console, format, {"task", "status", "models", "pairs", "bytes", "output"});
  for (const JobTask& task : summary.tasks) {
    const std::string output = task.outputs.empty() ? "" : task.outputs[0].string();
    const std::string_view status = task.is_reused ? "up to date" : is_plan ? "to do" : "done";
    if (format != Format::kTable) {
      table.add({task.name, status, task.models, task.pairs, task.bytes, output});
      continue;
    }
    const auto brief = [](std::uint64_t count) {
      return count == 0 ? "" : abbreviated(static_cast<double>(count));
    };
    table.add({task.name, status, task.models, brief(task.pairs), brief(task.bytes), output});
  }
  table.finish();
}

struct RunCommand final : Command {
  JobRequest request;
  fs::path output;
  bool is_plan = false;

  OptionList declare() override {
    return {text("job", "JOB", "The job file", request.file).positional().required(),
            text("set", "KEY=VALUE", "Override a value in the file; may be repeated",
                 request.overrides),
            output_option("FOLDER", "Where results go (default: as the file says)", output),
            flag("dry-run", "Check the file and show the plan, with sizes", is_plan),
            format_option(),
            device_options(options),
            cluster_option()};
  }

  std::string list_of_skipped() const override { return "INDEX"; }

  int run(Console& console) override {
    options.engine = nullptr;  // The job makes its own, with what its file says.
    request.connect = connect;
    if (!output.empty()) request.overrides.push_back("output=" + json_string(output.native()));
    if (format == Format::kTable) {
      request.scores = [&](std::string_view step, std::string_view table) {
        console.print(fmt::format("{}\n{}\n", printable(step), table));
      };
    }
    const JobSummary summary = (is_plan ? plan_job_file : run_job_file)(request, options);
    if (is_plan || format != Format::kTable) print_tasks(summary, is_plan, format, console);

    const auto reused = std::ranges::count_if(summary.tasks, &JobTask::is_reused);
    std::string tally =
        fmt::format("{} tasks {}, {} up to date", std::ssize(summary.tasks) - reused,
                    is_plan ? "to do" : "done", reused);
    if (is_plan) {
      double bytes = 0;
      for (const JobTask& task : summary.tasks) bytes += task.is_reused ? 0 : task.bytes;
      console.say(fmt::format("{}; about {}B to write", tally, abbreviated(bytes)));
      return kDone;
    }
    console.say(fmt::format("{}; see {}", tally, summary.manifest.string()));
    if (!summary.report.empty()) console.say("open " + summary.report.string());
    for (const std::string& conclusion : summary.conclusions) console.say(conclusion);
    return summary.skipped > 0 ? kSomeSkipped : kDone;
  }
};

}  // namespace

CommandType run_command() {
  return {"run", "Run a batch of commands and sweeps from a TOML file",
          "configs/folder.toml --set path.models=models/ -o results/", make_command<RunCommand>};
}

}  // namespace shapedex::cli
