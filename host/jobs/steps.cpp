// Runs the commands of a job, less those whose fingerprints say that they would give the same.
#include <fmt/ranges.h>

#include <algorithm>

#include "host/commands/page.h"
#include "host/commands/scoring.h"
#include "host/io/output_file.h"
#include "host/jobs/codec.h"
#include "host/jobs/sizes.h"
#include "host/schedule/stopwatch.h"

namespace shapedex::jobs {
namespace {

using commands::Arguments;

// In a longer sweep only the first method gets a distance map, which is a third of a megabyte.
constexpr std::size_t kMostMaps = 8;

// Prints to a file if it has one, and else keeps the text.
class Printer final : public commands::Console {
 public:
  Printer(const Run* run, const fs::path& file) : run_(run) {
    if (!file.empty()) file_.emplace(file);
  }

  void print(std::string_view text) override {
    if (file_) return file_->write(text);
    kept_ += text;
  }
  void say(std::string_view message) override {
    if (run_ != nullptr) run_->note(fmt::format("  {}", message));
  }
  std::string finish() {
    if (file_) file_->commit();
    return std::move(kept_);
  }

 private:
  const Run* run_;
  std::optional<OutputFile> file_;
  std::string kept_;
};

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

class StepRunner {
 public:
  explicit StepRunner(Run& run) : run_(&run), plan_(&run.plan), store_(&run.store) {}

  void run_all() {
    for (const Step& step : plan_->steps) {
      if (step.gathers()) {
        run_gathering(step);
      } else {
        for (const Task& task : step.tasks) run_single(step, task);
      }
    }
    if (plan_->report) write_report();
  }

 private:
  /// Gets a report for its views, if the job has one. Returns the exit status.
  using Work = std::function<int(Report* part, std::string& scores)>;

  // Empty if some input is not known: the task then cannot be reused.
  std::string fingerprint(const Step& step, const Task& task) {
    std::vector<std::string> parts{build_fingerprint(), step.command->name};
    for (const auto& [key, values] : task.resolved) {
      const bool bears =
          key != "threads" && key != "memory" && !(step.gathers() && is_presentation(key));
      if (bears) parts.push_back(fmt::format("{}={}", key, fmt::join(values, "\n")));
    }
    for (const auto& index : {task.index, task.against})
      parts.push_back(index ? run_->indexes[*index].fingerprint : "-");
    for (const fs::path& file : task.files)
      parts.push_back(is_pending(file) ? "" : run_->inputs.of_file(file));
    for (const fs::path& mesh : task.meshes)
      parts.push_back(is_pending(mesh) ? "" : run_->inputs.of_mesh(mesh));
    if (task.recipe) {
      const auto recipe = run_->recipes.find(task.recipe.get());
      parts.push_back(recipe == run_->recipes.end() ? "" : recipe->second.toml());
    }
    return joined(parts);
  }

  static std::string joined(const std::vector<std::string>& parts) {
    if (std::ranges::count(parts, "") > 0) return "";
    return fingerprint_of(fmt::format("{}", fmt::join(parts, std::string_view("\0", 1))));
  }

  // In a plan: whether an earlier task is yet to write this.
  [[nodiscard]] bool is_pending(const fs::path& input) const {
    return run_->is_dry && std::ranges::any_of(run_->summary.tasks, [&](const JobTask& earlier) {
             return !earlier.is_reused && std::ranges::count(earlier.outputs, input) > 0;
           });
  }

  // The job has not updated such an index, so its fingerprint says nothing of its models' files.
  [[nodiscard]] bool has_given_index(const Task& task) const {
    return (task.index && !plan_->indexes[*task.index].recipe) ||
           (task.against && !plan_->indexes[*task.against].recipe);
  }

  [[nodiscard]] Arguments arguments_of(const Step& step, const Task& task) const {
    Arguments arguments = task.arguments;
    for (const commands::Option& option : step.command->options) {
      const std::optional<std::size_t>& index =
          option.name == "against" ? task.against : task.index;
      if (option.role == commands::Option::kIndex && index)
        option.set(arguments, run_->indexes[*index].folder);
    }
    if (task.recipe) arguments.recipe = run_->recipes.at(task.recipe.get());
    arguments.title = step.title;
    return arguments;
  }

  // Does the work unless its outputs and its remains are there from the same fingerprint.
  Remains attend(JobTask task, const std::string& fingerprint, const Work& work) {
    std::optional<std::string> saved;
    if (!fingerprint.empty() && std::ranges::all_of(task.outputs, [&](const fs::path& output) {
          return store_->is_current(output, fingerprint);
        }))
      saved = store_->load(fingerprint);
    task.is_reused = saved.has_value();
    Remains remains = saved ? decoded_remains(*saved) : Remains();
    if (!saved && !run_->is_dry) {
      run_->note(task.name);
      const Stopwatch watch;
      for (const fs::path& output : task.outputs) store_->claim(output);
      Report part("");
      const int status = work(plan_->report ? &part : nullptr, remains.scores);
      if (status == commands::kFailed) throw DataError(task.name + " failed");
      for (const auto& view : part.views()) remains.views.push_back(*view);
      remains.skipped.assign(part.skipped().begin(), part.skipped().end());
      // A file that was skipped today may be read tomorrow.
      const bool lasts = status == commands::kDone && !fingerprint.empty();
      for (const fs::path& output : task.outputs) store_->record(output, lasts ? fingerprint : "");
      if (lasts) store_->save(fingerprint, encoded(remains));
      is_complete_ &= lasts;
      task.seconds = watch.seconds();
    }
    if (saved || !run_->is_dry) task.bytes = bytes_at(task.outputs);
    run_->summary.tasks.push_back(std::move(task));
    return remains;
  }

  void keep_for_report(const Step& step, const std::string& fingerprint, Remains remains) {
    if (!plan_->report) return;
    report_parts_.push_back(fingerprint);
    // What the report shows of its own collection comes first.
    const auto place = step.command->name == "report" ? views_.begin() : views_.end();
    views_.insert(place, std::move_iterator(remains.views.begin()),
                  std::move_iterator(remains.views.end()));
    skipped_.insert(skipped_.end(), remains.skipped.begin(), remains.skipped.end());
  }

  [[nodiscard]] std::string outputs_text(const Task& task) const {
    std::string text = plan_->report ? "report" : "none";
    for (const fs::path& output : task.outputs)
      text += '\n' + output.lexically_relative(plan_->output).native();
    return text;
  }

  void run_single(const Step& step, const Task& task) {
    const std::string title =
        task.settings.empty() ? step.title : step.title + ": " + label_of(task.settings);
    const std::string& command = step.command->name;
    const bool draws = plan_->report || !task.arguments.html.empty();
    const bool reads_models =
        command == "duplicates" || task.arguments.report.duplicates || !task.arguments.html.empty();
    is_complete_ &= !(draws && has_given_index(task));
    const std::string mark =
        reads_models && has_given_index(task)
            ? ""
            : joined({fingerprint(step, task), "title " + title, outputs_text(task)});
    JobTask sized = forecast(*run_, step, task);
    if (command == "report" || command == "neighbors") drawn_ = std::max(drawn_, sized.models);
    if (command == "report") sized.name = "report's neighbours and scores";
    sized.outputs = task.outputs;
    keep_for_report(step, mark, attend(std::move(sized), mark, [&](Report* part, std::string&) {
                      Arguments arguments = arguments_of(step, task);
                      arguments.title = title;
                      arguments.job_report = part;
                      Printer printer(run_, task.printed);
                      const int status = step.command->run(arguments, printer);
                      if (status != commands::kFailed) printer.finish();
                      return status;
                    }));
  }

  [[nodiscard]] std::string name_of(const Task& task) const {
    if (!task.settings.empty()) return label_of(task.settings);
    if (task.index) return run_->indexes[*task.index].recipe.name;
    return task.recipe ? task.recipe->start.name : task.files.back().filename().string();
  }

  [[nodiscard]] bool has_map(const Step& step, std::size_t task) const {
    return (plan_->report || !step.tasks[0].arguments.html.empty()) && step.average_over.empty() &&
           (task == 0 || step.tasks.size() <= kMostMaps);
  }

  // Each is kept by itself, so that a longer sweep scores only its new values.
  std::vector<ScoredMethod> evaluations_of(const Step& step, std::span<const std::string> marks) {
    std::vector<ScoredMethod> methods;
    for (std::size_t i = 0; i < step.tasks.size(); ++i) {
      const Task& task = step.tasks[i];
      const std::optional<std::string> saved =
          marks[i].empty() ? std::nullopt : store_->load(marks[i]);
      JobTask sized = forecast(*run_, step, task);
      sized.is_reused = saved.has_value();
      if (!run_->is_dry) {
        const Stopwatch watch;
        Arguments arguments = arguments_of(step, task);
        if (has_map(step, i)) arguments.benchmark.map_side = commands::kMapSide;
        arguments.options.note = [&](std::string_view text) {
          if (i == 0) run_->note(text);
        };
        methods.push_back(
            {name_of(task),
             saved ? decoded_evaluation(*saved)
                   : evaluate(commands::method_of(arguments, arguments.eval.sources.at(0)),
                              arguments.benchmark, arguments.options),
             task.settings});
        if (!saved && !marks[i].empty()) store_->save(marks[i], encoded(methods.back().evaluation));
        sized.seconds = watch.seconds();
      }
      if (step.tasks.size() > 1) run_->summary.tasks.push_back(std::move(sized));
    }
    return step.average_over.empty() ? methods
                                     : averaged_over(step.average_over, std::move(methods));
  }

  void gather_scores(const Step& step, std::span<const std::string> marks, Arguments& arguments,
                     commands::Page& page, Printer& printer, std::string& scores) {
    const std::vector<ScoredMethod> methods = evaluations_of(step, marks);
    if (arguments.eval.table == commands::ScoreTable::kScores)
      arguments.eval.table = commands::ScoreTable::kSummary;
    commands::print_scores(arguments, methods, printer);
    if (page.is_wanted()) page->add_scores(step.title, methods, arguments.eval.macro);
    Arguments shown = arguments;
    shown.format = commands::Format::kTable;
    shown.eval.table = commands::ScoreTable::kSummary;
    shown.eval.resamples = 0;
    Printer screen(nullptr, {});
    commands::print_scores(shown, methods, screen);
    scores = screen.finish();
  }

  void gather_profiles(const Step& step, commands::Format format, commands::Page& page,
                       Printer& printer) {
    std::vector<commands::Profile> profiles;
    for (const Task& task : step.tasks) {
      const Arguments own = arguments_of(step, task);
      profiles.push_back({name_of(task), own.sensitivity.nuisance,
                          sensitivity(*own.recipe, own.sensitivity, own.options)});
    }
    commands::print_profiles(format, profiles, printer);
    page->add_plots(step.title, commands::plots_of(profiles));
  }

  void run_gathering(const Step& step) {
    const Task& first = step.tasks[0];
    const bool is_eval = step.command->name == "eval";
    std::vector<std::string> marks;
    std::vector<std::string> parts{"title " + step.title, "over " + step.average_over,
                                   outputs_text(first)};
    for (std::size_t i = 0; i < step.tasks.size(); ++i) {
      marks.push_back(
          joined({fingerprint(step, step.tasks[i]), has_map(step, i) ? "map" : "none"}));
      parts.insert(parts.end(), {marks.back(), fmt::format("{}", step.tasks[i].settings)});
    }
    for (const auto& [key, values] : first.resolved) {
      if (is_presentation(key)) parts.push_back(fmt::format("{}={}", key, fmt::join(values, "\n")));
    }
    const std::string mark = joined(parts);
    JobTask whole =
        step.tasks.size() == 1 ? forecast(*run_, step, first) : JobTask{.name = step.name};
    whole.outputs = first.outputs;
    if (run_->is_dry && is_eval) evaluations_of(step, marks);
    Remains remains = attend(std::move(whole), mark, [&](Report* part, std::string& scores) {
      Arguments arguments = arguments_of(step, first);
      arguments.job_report = part;
      commands::Page page(arguments, step.title);
      Printer printer(run_, first.printed);
      if (is_eval) {
        gather_scores(step, marks, arguments, page, printer, scores);
      } else {
        gather_profiles(step, arguments.format, page, printer);
      }
      printer.finish();
      return page.finish(printer);
    });
    if (!run_->is_dry && is_eval && run_->request->scores)
      run_->request->scores(step.title, remains.scores);
    keep_for_report(step, mark, std::move(remains));
  }

  void write_report() {
    const auto& [title, output] = *plan_->report;
    Report report(title);
    for (View& view : views_) report.add(std::make_shared<View>(std::move(view)));
    report.add_skipped(skipped_);
    for (const IndexState& index : run_->indexes) {
      report.add_skipped(index.skipped);
      report_parts_.push_back(index.fingerprint);
    }
    report_parts_.insert(report_parts_.end(),
                         {build_fingerprint(), "title " + title, is_complete_ ? "whole" : ""});
    attend({.name = "report",
            .outputs = {output},
            .models = drawn_,
            .bytes = drawn_ * kReportBytesPerModel},
           joined(report_parts_), [&](Report*, std::string&) {
             return report.write(plan_->report->output, plan_->options) > 0 ? commands::kSomeSkipped
                                                                            : commands::kDone;
           });
  }

  Run* run_;
  const Plan* plan_;
  const Store* store_;
  std::vector<View> views_;
  std::vector<SkippedFile> skipped_;
  std::vector<std::string> report_parts_;
  std::uint64_t drawn_ = 0;
  bool is_complete_ = true;  // The fingerprints so far stand for all that the report would show.
};

}  // namespace

void run_steps(Run& run) { StepRunner(run).run_all(); }

}  // namespace shapedex::jobs
