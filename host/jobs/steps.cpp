// Runs a job's steps in order, and joins their views in its report.
#include <algorithm>

#include "host/jobs/gathering.h"
#include "host/jobs/printer.h"
#include "host/jobs/sizes.h"

namespace shapedex::jobs {
namespace {

// The job has not updated such an index, so its fingerprint says nothing of its models' files.
bool has_given_index(const Plan& plan, const Task& task) {
  return (task.index && !plan.indexes[*task.index].recipe) ||
         (task.against && !plan.indexes[*task.against].recipe);
}

Outcome run_single(Run& run, const Step& step, const Task& task) {
  const std::string title =
      task.settings.empty() ? step.title : step.title + ": " + label_of(task.settings);
  const bool reads_models = step.command->name == "duplicates" ||
                            (step.command->name == "report" && task.arguments.report.duplicates) ||
                            !task.arguments.html.empty();
  const bool is_unchecked = has_given_index(run.plan, task);
  const std::string fingerprint =
      (reads_models && is_unchecked) || task.arguments.copies.redundant
          ? ""
          : joined_fingerprint({results_fingerprint(run, step, task), "title " + title,
                                outputs_fingerprint(run.plan, task)});
  JobTask sized = forecast(run, step, task);
  if (step.command->name == "report") sized.name = "report's neighbours and scores";
  sized.outputs = task.outputs;
  Outcome outcome =
      attend(run, std::move(sized), fingerprint, [&](Report* part, std::string& shown) {
        commands::Arguments arguments = run.arguments_of(step, task);
        arguments.title = title;
        arguments.job_report = part;
        Printer printer(run, task.printed);
        const int status = step.command->run(arguments, printer);
        if (status != commands::kFailed) printer.finish();
        shown = printer.conclusion;
        return status;
      });
  if (!outcome.remains.scores.empty()) run.summary.conclusions.push_back(outcome.remains.scores);
  if (is_unchecked) outcome.fingerprint.clear();  // The report draws those files.
  return outcome;
}

// `drawn` is about how many models it shows.
void write_report(Run& run, std::vector<Outcome> outcomes, std::uint64_t drawn) {
  const PlannedReport& planned = *run.plan.report;
  Report report(planned.title);
  std::vector<std::string> parts{build_fingerprint(), "title " + planned.title};
  for (Outcome& outcome : outcomes) {
    for (View& view : outcome.remains.views) report.add(std::make_shared<View>(std::move(view)));
    report.add_skipped(outcome.remains.skipped);
    parts.push_back(outcome.fingerprint);
  }
  for (const IndexState& index : run.indexes) {
    report.add_skipped(index.skipped);
    parts.push_back(index.fingerprint);
  }
  const JobTask sized{.name = "report",
                      .outputs = {planned.output},
                      .models = drawn,
                      .bytes = drawn * kReportBytesPerModel};
  attend(run, sized, joined_fingerprint(parts), [&](Report*, std::string&) {
    const std::size_t undrawn = report.write(planned.output, run.plan.options);
    return undrawn > 0 ? commands::kSomeSkipped : commands::kDone;
  });
}

}  // namespace

void run_steps(Run& run) {
  std::vector<Outcome> outcomes;
  std::uint64_t drawn = 0;
  for (const Step& step : run.plan.steps) {
    if (step.gathers()) {
      outcomes.push_back(run_gathering(run, step));
      continue;
    }
    const std::string& command = step.command->name;
    for (const Task& task : step.tasks) {
      // What the report shows of its own collection comes first.
      outcomes.insert(command == "report" ? outcomes.begin() : outcomes.end(),
                      run_single(run, step, task));
      if (command == "report" || command == "neighbors")
        drawn = std::max(drawn, run.summary.tasks.back().models);
    }
  }
  if (run.plan.report) write_report(run, std::move(outcomes), drawn);
}

}  // namespace shapedex::jobs
