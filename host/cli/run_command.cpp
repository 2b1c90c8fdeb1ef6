// The command that runs a job file.
#include <fmt/format.h>

#include <algorithm>

#include "host/cli/command_line.h"
#include "host/commands/shared_options.h"
#include "shapedex/job.h"

namespace shapedex::cli {
namespace {

using namespace commands;

void print_tasks(const JobSummary& summary, const Arguments& arguments, Console& console) {
  const bool is_plan = arguments.run.dry_run;
  Table table(console, arguments.format, {"task", "status", "models", "pairs", "bytes", "output"});
  for (const JobTask& task : summary.tasks) {
    const std::string output = task.outputs.empty() ? "" : task.outputs[0].string();
    const std::string_view status = task.is_reused ? "up to date" : is_plan ? "to do" : "done";
    if (arguments.format != Format::kTable) {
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

int run_job(Arguments& arguments, Console& console) {
  JobRequest request{arguments.target, arguments.run.overrides};
  request.connect = arguments.run.connect;
  if (!arguments.output.empty()) {
    request.overrides.push_back("output=" + json_text(arguments.output.native()));
  }
  if (arguments.format == Format::kTable) {
    request.scores = [&](std::string_view title, std::string_view table) {
      console.print(fmt::format("{}\n{}\n", printable(title), table));
    };
  }
  const bool is_plan = arguments.run.dry_run;
  const JobSummary summary = (is_plan ? plan_job_file : run_job_file)(request, arguments.options);
  if (is_plan || arguments.format != Format::kTable) print_tasks(summary, arguments, console);

  const auto reused = std::ranges::count_if(summary.tasks, &JobTask::is_reused);
  std::string tally = fmt::format("{} tasks {}, {} up to date", std::ssize(summary.tasks) - reused,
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

}  // namespace

const Command& run_command() {
  static const Command command{
      "run", "Run a batch of commands and sweeps from a TOML file",
      "configs/folder.toml --set path.models=models/ -o results/", run_job,
      joined(text("job", "JOB", "The job file", FIELD(target)).positional().required(),
             texts("set", "KEY=VALUE", "Override a value in the file; may be repeated",
                   FIELD(run.overrides)),
             output_option("FOLDER", "Where results go (default: as the file says)"),
             flag("dry-run", "Check the file and show the plan, with sizes", FIELD(run.dry_run)),
             format_option(), device_options())};
  return command;
}

}  // namespace shapedex::cli
