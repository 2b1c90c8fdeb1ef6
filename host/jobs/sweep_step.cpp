// Steps whose tasks share one table and one view.
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "host/jobs/printer.h"
#include "host/jobs/reuse.h"
#include "host/runtime/stopwatch.h"

namespace shapedex::jobs {
namespace {

using commands::SweepCommand;
using commands::SweepRow;

std::string row_name(const Run& run, const Task& task) {
  if (!task.settings.empty()) return label_of(task.settings);
  if (task.index) return run.indexes[*task.index].recipe.name;
  return task.recipe ? task.recipe->start.name
                     : fs::path(task.resolved.at("matrix")[0]).filename().string();
}

// In a longer sweep only the first task gets details, which are a third of a megabyte.
bool has_details(const Run& run, const Step& step, std::size_t task) {
  constexpr std::size_t kMostDetailed = 8;
  return (run.plan.report || step.tasks[0].destinations.contains("html")) &&
         step.average_over.empty() && (task == 0 || step.tasks.size() <= kMostDetailed);
}

// Tasks that differ only in the key to average over are trials of one row.
SweepRow& row_of(const Run& run, const Step& step, const Task& task, std::vector<SweepRow>& rows) {
  if (step.average_over.empty())
    return rows.emplace_back(SweepRow{row_name(run, task), task.settings});
  Settings rest = task.settings;
  std::erase_if(rest, [&](const auto& setting) { return setting.first == step.average_over; });
  const auto known = std::ranges::find(rows, rest, &SweepRow::settings);
  return known != rows.end()
             ? *known
             : rows.emplace_back(SweepRow{rest.empty() ? "mean" : label_of(rest), rest});
}

// Each result is kept by itself, so that a longer sweep measures only its new values.
std::vector<SweepRow> measured_rows(Run& run, const Step& step,
                                    std::span<const std::string> fingerprints) {
  std::vector<SweepRow> rows;
  std::set<std::string> said;
  for (std::size_t i = 0; i < step.tasks.size(); ++i) {
    const Task& task = step.tasks[i];
    const std::unique_ptr<commands::Command> command = run.command_of(step, task);
    std::optional<std::string> result = run.store.load(fingerprints[i]);
    JobTask sized = run.forecast(step, task, *command);
    sized.is_reused = result.has_value();
    if (!result && !run.is_dry) {
      const Stopwatch watch;
      command->options.note = [&](std::string_view text) {
        if (said.emplace(text).second) run.note(text);
      };
      result = dynamic_cast<SweepCommand&>(*command).measure(has_details(run, step, i));
      run.store.save(fingerprints[i], *result);
      sized.seconds = watch.seconds();
    }
    if (result) row_of(run, step, task, rows).trials.push_back(std::move(*result));
    if (step.tasks.size() > 1) run.summary.tasks.push_back(std::move(sized));
  }
  return rows;
}

}  // namespace

TaskResult run_sweep(Run& run, const Step& step) {
  const Task& first = step.tasks[0];
  std::vector<std::string> fingerprints;
  std::vector<std::string> parts{"title " + step.title, outputs_fingerprint(run.plan, first)};
  for (std::size_t i = 0; i < step.tasks.size(); ++i) {
    fingerprints.push_back(joined_fingerprint({results_fingerprint(run, step, step.tasks[i]),
                                               has_details(run, step, i) ? "details" : "none"}));
    parts.insert(parts.end(), {fingerprints.back(), fmt::format("{}", step.tasks[i].settings)});
  }
  for (const auto& [key, values] : first.resolved) {
    if (step.is_presentation(key))
      parts.push_back(fmt::format("{}={}", key, fmt::join(values, "\n")));
  }
  const std::unique_ptr<commands::Command> command = run.command_of(step, first);
  JobTask whole =
      step.tasks.size() == 1 ? run.forecast(step, first, *command) : JobTask{.name = step.name};
  whole.outputs = first.outputs;
  if (run.is_dry) measured_rows(run, step, fingerprints);
  const auto work = [&](Report* part, std::string& text) {
    const std::vector<SweepRow> rows = measured_rows(run, step, fingerprints);
    command->job_report = part;
    Printer printer(run, first.printed), screen(run, {});
    const int status = dynamic_cast<SweepCommand&>(*command).present(rows, printer, screen);
    printer.finish();
    text = screen.finish();
    return status;
  };
  TaskResult result = run_or_reuse(run, std::move(whole), joined_fingerprint(parts), work);
  if (!run.is_dry && !result.text.empty() && run.request->scores)
    run.request->scores(step.title, result.text);
  return result;
}

}  // namespace shapedex::jobs
