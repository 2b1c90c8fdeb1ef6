#include "host/jobs/reuse.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/runtime/stopwatch.h"

namespace shapedex::jobs {
namespace {

// In a plan: whether an earlier task is yet to write this.
bool is_pending(const Run& run, const fs::path& input) {
  return run.is_dry && std::ranges::any_of(run.summary.tasks, [&](const JobTask& earlier) {
           return !earlier.is_reused && std::ranges::count(earlier.outputs, input) > 0;
         });
}

std::uint64_t bytes_at(std::span<const fs::path> outputs) {
  std::uint64_t bytes = 0;
  for (const fs::path& output : outputs) {
    if (fs::is_regular_file(output)) bytes += fs::file_size(output);
    if (!fs::is_directory(output)) continue;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(output))
      bytes += entry.is_regular_file() ? entry.file_size() : 0;
  }
  return bytes;
}

}  // namespace

std::string joined_fingerprint(const std::vector<std::string>& parts) {
  if (std::ranges::count(parts, "") > 0) return "";
  return fingerprint_of(fmt::format("{}", fmt::join(parts, std::string_view("\0", 1))));
}

std::string results_fingerprint(Run& run, const Step& step, const Task& task) {
  std::vector<std::string> parts{build_fingerprint(), step.type->name};
  for (const auto& [key, values] : task.resolved) {
    if (step.options.find(key)->effect == commands::Option::kSpeed || step.is_presentation(key))
      continue;
    for (const std::string& value : values) {
      // A file counts by its name and contents, from whichever folder the job is run.
      const bool is_file = std::ranges::count(task.files, fs::path(value)) > 0;
      parts.push_back(key + '=' + (is_file ? fs::path(value).filename().string() : value));
    }
  }
  for (const auto& index : {task.index, task.against})
    parts.push_back(index ? run.indexes[*index].fingerprint : "-");
  for (const fs::path& file : task.files)
    parts.push_back(is_pending(run, file) ? "" : run.inputs.of_file(file));
  for (const fs::path& mesh : task.meshes)
    parts.push_back(is_pending(run, mesh) ? "" : run.inputs.of_mesh(mesh));
  if (task.recipe) {
    const auto recipe = run.recipes.find(task.recipe.get());
    parts.push_back(recipe == run.recipes.end() ? "" : recipe->second.toml());
  }
  return joined_fingerprint(parts);
}

std::string outputs_fingerprint(const Plan& plan, const Task& task) {
  std::vector<std::string> parts{plan.report ? "report" : "none"};
  for (const fs::path& output : task.outputs)
    parts.push_back(output.lexically_relative(plan.output));
  return joined_fingerprint(parts);
}

TaskResult run_or_reuse(Run& run, JobTask task, const std::string& fingerprint, const Work& work) {
  std::optional<TaskResult> saved;
  if (!fingerprint.empty() && std::ranges::all_of(task.outputs, [&](const fs::path& output) {
        return run.store.is_current(output, fingerprint);
      }))
    saved = run.store.load<TaskResult>(fingerprint);
  task.is_reused = saved.has_value();
  TaskResult result = saved ? std::move(*saved) : TaskResult{{}, {}, "", fingerprint};
  if (!task.is_reused && !run.is_dry) {
    run.note(task.name);
    const Stopwatch watch;
    for (const fs::path& output : task.outputs) run.store.claim(output);
    Report part("");
    const int status = work(run.plan.report ? &part : nullptr, result.text);
    if (status == commands::kFailed) throw DataError(task.name + " failed");
    for (const auto& view : part.views()) result.views.push_back(*view);
    result.skipped.assign(part.skipped().begin(), part.skipped().end());
    // A file that was skipped today may be read tomorrow.
    if (status != commands::kDone) result.fingerprint.clear();
    for (const fs::path& output : task.outputs) run.store.record(output, result.fingerprint);
    run.store.save(result.fingerprint, result);
    task.seconds = watch.seconds();
  }
  if (task.is_reused || !run.is_dry) task.bytes = bytes_at(task.outputs);
  run.summary.tasks.push_back(std::move(task));
  return result;
}

}  // namespace shapedex::jobs
