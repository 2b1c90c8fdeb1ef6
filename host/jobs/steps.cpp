// Runs a job's steps in order, and joins their views in its report.
#include <algorithm>

#include "host/jobs/printer.h"
#include "host/jobs/reuse.h"

namespace shapedex::jobs {
namespace {

// The job has not updated such an index, so its fingerprint says nothing of its models' files.
bool has_given_index(const Plan& plan, const Task& task) {
  return (task.index && !plan.indexes[*task.index].recipe) ||
         (task.against && !plan.indexes[*task.against].recipe);
}

TaskResult run_single(Run& run, const Step& step, const Task& task, commands::Command& command) {
  const commands::TaskFacts facts = command.facts();
  const bool is_unchecked = has_given_index(run.plan, task);
  const bool reads_unchecked_files = is_unchecked && (facts.reads_models || !command.html.empty());
  const std::string fingerprint =
      reads_unchecked_files || !facts.is_reusable
          ? ""
          : joined_fingerprint({results_fingerprint(run, step, task), "title " + command.title,
                                outputs_fingerprint(run.plan, task)});
  JobTask sized = run.forecast(step, task, command);
  if (step.is_report()) sized.name = "report's neighbours and scores";
  sized.outputs = task.outputs;
  TaskResult result =
      run_or_reuse(run, std::move(sized), fingerprint, [&](Report* part, std::string& text) {
        command.job_report = part;
        Printer printer(run, task.printed);
        const int status = command.run(printer);
        if (status != commands::kFailed) printer.finish();
        text = printer.conclusion;
        return status;
      });
  if (!result.text.empty()) run.summary.conclusions.push_back(result.text);
  if (is_unchecked) result.fingerprint.clear();  // The report draws those files.
  return result;
}

// `drawn` is about how many models it shows.
void write_report(Run& run, std::vector<TaskResult> results, std::uint64_t drawn) {
  constexpr std::uint64_t kReportBytesPerModel = 3000;  // For its picture and neighbours.
  const PlannedReport& planned = *run.plan.report;
  Report report(planned.title);
  std::vector<std::string> parts{build_fingerprint(), "title " + planned.title};
  for (TaskResult& result : results) {
    for (View& view : result.views) report.add(std::make_shared<View>(std::move(view)));
    report.add_skipped(result.skipped);
    parts.push_back(result.fingerprint);
  }
  for (const IndexState& index : run.indexes) {
    report.add_skipped(index.skipped);
    parts.push_back(index.fingerprint);
  }
  const JobTask sized{.name = "report",
                      .outputs = {planned.output},
                      .models = drawn,
                      .bytes = drawn * kReportBytesPerModel};
  run_or_reuse(run, sized, joined_fingerprint(parts), [&](Report*, std::string&) {
    const std::size_t undrawn = report.write(planned.output, run.plan.options);
    return undrawn > 0 ? commands::kSomeSkipped : commands::kDone;
  });
}

}  // namespace

void run_steps(Run& run) {
  std::vector<TaskResult> results;
  std::uint64_t drawn = 0;
  for (const Step& step : run.plan.steps) {
    if (step.is_sweep) {
      results.push_back(run_sweep(run, step));
      continue;
    }
    for (const Task& task : step.tasks) {
      const std::unique_ptr<commands::Command> command = run.command_of(step, task);
      TaskResult result = run_single(run, step, task, *command);
      // What the report shows of its own collection comes first.
      results.insert(step.is_report() ? results.begin() : results.end(), std::move(result));
      if (command->facts().draws_every_model)
        drawn = std::max(drawn, run.summary.tasks.back().models);
    }
  }
  if (run.plan.report) write_report(run, std::move(results), drawn);
}

}  // namespace shapedex::jobs
