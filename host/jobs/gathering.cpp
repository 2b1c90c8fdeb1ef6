#include "host/jobs/gathering.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "host/commands/page.h"
#include "host/commands/scoring.h"
#include "host/jobs/printer.h"
#include "host/jobs/sizes.h"
#include "host/runtime/stopwatch.h"

namespace shapedex::jobs {
namespace {

using commands::Arguments;

// In a longer sweep only the first method gets a distance map, which is a third of a megabyte.
constexpr std::size_t kMostMaps = 8;

// Replaces the methods that differ only in one key by their mean.
std::vector<ScoredMethod> averaged_over(const std::string& key, std::vector<ScoredMethod> methods) {
  std::vector<ScoredMethod> means;
  std::vector<std::vector<Evaluation>> trials;
  for (ScoredMethod& method : methods) {
    std::erase_if(method.settings, [&](const auto& setting) { return setting.first == key; });
    const std::size_t group =
        std::ranges::find(means, method.settings, &ScoredMethod::settings) - means.begin();
    if (group == means.size()) {
      means.push_back(
          {method.settings.empty() ? "mean" : label_of(method.settings), {}, method.settings});
      trials.emplace_back();
    }
    means[group].trials.push_back({method.evaluation.micro, method.evaluation.macro});
    trials[group].push_back(std::move(method.evaluation));
  }
  for (std::size_t i = 0; i < means.size(); ++i) means[i].evaluation = mean_of(trials[i]);
  return means;
}

std::string name_of(const Run& run, const Task& task) {
  if (!task.settings.empty()) return label_of(task.settings);
  if (task.index) return run.indexes[*task.index].recipe.name;
  return task.recipe ? task.recipe->start.name : task.files.back().filename().string();
}

bool has_map(const Run& run, const Step& step, std::size_t task) {
  return (run.plan.report || !step.tasks[0].arguments.html.empty()) && step.average_over.empty() &&
         (task == 0 || step.tasks.size() <= kMostMaps);
}

// Each is kept by itself, so that a longer sweep scores only its new values.
std::vector<ScoredMethod> evaluations_of(Run& run, const Step& step,
                                         std::span<const std::string> marks) {
  std::vector<ScoredMethod> methods;
  std::set<std::string> said;
  for (std::size_t i = 0; i < step.tasks.size(); ++i) {
    const Task& task = step.tasks[i];
    const std::optional<std::string> saved =
        marks[i].empty() ? std::nullopt : run.store.load(marks[i]);
    JobTask sized = forecast(run, step, task);
    sized.is_reused = saved.has_value();
    if (!run.is_dry) {
      const Stopwatch watch;
      Arguments arguments = run.arguments_of(step, task);
      if (has_map(run, step, i)) arguments.benchmark.map_side = commands::kMapSide;
      arguments.options.note = [&](std::string_view text) {
        if (said.emplace(text).second) run.note(text);
      };
      methods.push_back(
          {name_of(run, task),
           saved ? decoded_evaluation(*saved)
                 : evaluate(commands::method_of(arguments), arguments.benchmark, arguments.options),
           task.settings});
      if (!saved && !marks[i].empty()) run.store.save(marks[i], encoded(methods.back().evaluation));
      sized.seconds = watch.seconds();
    }
    if (step.tasks.size() > 1) run.summary.tasks.push_back(std::move(sized));
  }
  return step.average_over.empty() ? methods : averaged_over(step.average_over, std::move(methods));
}

void gather_scores(Run& run, const Step& step, std::span<const std::string> marks,
                   Arguments& arguments, commands::Page& page, Printer& printer,
                   std::string& scores) {
  const std::vector<ScoredMethod> methods = evaluations_of(run, step, marks);
  if (arguments.eval.table == commands::ScoreTable::kScores)
    arguments.eval.table = commands::ScoreTable::kSummary;
  commands::print_scores(arguments, methods, printer);
  if (page.is_wanted()) page->add_scores(step.title, methods, arguments.eval.macro);
  Arguments shown = arguments;
  shown.format = commands::Format::kTable;
  shown.eval.table = commands::ScoreTable::kSummary;
  shown.eval.resamples = 0;
  Printer screen(run, {});
  commands::print_scores(shown, methods, screen);
  scores = screen.finish();
}

void gather_profiles(const Run& run, const Step& step, commands::Format format,
                     commands::Page& page, Printer& printer) {
  std::vector<commands::Profile> profiles;
  for (const Task& task : step.tasks) {
    const Arguments own = run.arguments_of(step, task);
    profiles.push_back({name_of(run, task), own.sensitivity.nuisance,
                        sensitivity(*own.recipe, own.sensitivity, own.options)});
  }
  commands::print_profiles(format, profiles, printer);
  page->add_plots(step.title, commands::plots_of(profiles));
}

}  // namespace

Outcome run_gathering(Run& run, const Step& step) {
  const Task& first = step.tasks[0];
  const bool is_eval = step.command->name == "eval";
  std::vector<std::string> marks;
  std::vector<std::string> parts{"title " + step.title, "over " + step.average_over,
                                 outputs_fingerprint(run.plan, first)};
  for (std::size_t i = 0; i < step.tasks.size(); ++i) {
    marks.push_back(joined_fingerprint(
        {results_fingerprint(run, step, step.tasks[i]), has_map(run, step, i) ? "map" : "none"}));
    parts.insert(parts.end(), {marks.back(), fmt::format("{}", step.tasks[i].settings)});
  }
  for (const auto& [key, values] : first.resolved) {
    if (is_presentation(key)) parts.push_back(fmt::format("{}={}", key, fmt::join(values, "\n")));
  }
  const std::string mark = joined_fingerprint(parts);
  JobTask whole = step.tasks.size() == 1 ? forecast(run, step, first) : JobTask{.name = step.name};
  whole.outputs = first.outputs;
  if (run.is_dry && is_eval) evaluations_of(run, step, marks);
  Outcome outcome = attend(run, std::move(whole), mark, [&](Report* part, std::string& scores) {
    Arguments arguments = run.arguments_of(step, first);
    arguments.job_report = part;
    commands::Page page(arguments, step.title);
    Printer printer(run, first.printed);
    if (is_eval) {
      gather_scores(run, step, marks, arguments, page, printer, scores);
    } else {
      gather_profiles(run, step, arguments.format, page, printer);
    }
    printer.finish();
    return page.finish(printer);
  });
  if (!run.is_dry && is_eval && run.request->scores)
    run.request->scores(step.title, outcome.remains.scores);
  return outcome;
}

}  // namespace shapedex::jobs
