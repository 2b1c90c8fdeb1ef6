#include "host/jobs/run.h"

#include <fmt/chrono.h>

#include "host/labels/labels.h"
#include "host/runtime/call.h"
#include "host/runtime/stopwatch.h"

namespace shapedex {
namespace jobs {
namespace {

// A sweep would name its device, and each broken file, once for every task.
Options without_repeats(Options options, Run& run) {
  options.note = [&run, note = options.note](std::string_view text) {
    constexpr std::string_view kDevice = "device: ";
    if (text.starts_with(kDevice) && !run.devices.emplace(text.substr(kDevice.size())).second)
      return;
    if (note) note(text);
  };
  options.skipped = [&run, skipped = options.skipped](std::string_view name,
                                                      std::string_view cause) {
    if (run.skipped_names.emplace(name).second && skipped) skipped(name, cause);
  };
  return options;
}

// So that each step can choose its own.
Options with_any_device(Options options) {
  options.device = Device::kAuto;
  return options;
}

void check_outputs(const Run& run) {
  run.store.check(run.plan.manifest());
  if (run.plan.report) run.store.check(run.plan.report->output);
  for (const PlannedIndex& index : run.plan.indexes) {
    if (!index.output.empty()) run.store.check(index.output);
  }
  for (const Step& step : run.plan.steps) {
    for (const Task& task : step.tasks) {
      for (const fs::path& output : task.outputs) run.store.check(output);
    }
  }
}

}  // namespace

Run::Run(const JobRequest& request, const Options& given, bool dry)
    : request(&request),
      is_dry(dry),
      plan(request, without_repeats(given, *this)),
      engine(engine_of(with_any_device(plan.options))),
      store(plan.output, plan.options),
      indexes(plan.indexes.size()) {
  plan.options.engine = &engine;
  plan.options.threads = engine.threads();
  plan.options.memory = engine.memory();
  const Call refuses_a_missing_gpu(plan.options);
  summary.manifest = plan.manifest();
  if (plan.report) summary.report = Report::page_of(plan.report->output);
  check_outputs(*this);
}

void Run::note(std::string_view text) const {
  if (!is_dry) plan.options.note(text);
}

std::unique_ptr<commands::Command> Run::command_of(const Step& step, const Task& task) const {
  const auto recipe = recipes.find(task.recipe.get());
  return step.command_of(task, plan.options, recipe != recipes.end() ? &recipe->second : nullptr,
                         [&](std::size_t index) { return indexes[index].folder; });
}

JobTask Run::forecast(const Step& step, const Task& task, const commands::Command& command) const {
  commands::TaskInputs sizes;
  if (task.index) {
    sizes.models = indexes[*task.index].models;
    sizes.targets = indexes[task.against.value_or(*task.index)].models;
    const auto& planned = plan.indexes[*task.index].recipe;
    for (const Channel& channel : (planned ? planned->start : indexes[*task.index].recipe).channels)
      sizes.descriptor_values += channel.bins();
  }
  const Benchmark benchmark = command.facts().benchmark;
  const auto labelled = [](const LabelSource& labels, std::uint64_t otherwise) {
    return fs::exists(labels.file) ? read_labels(labels.file).models.size() : otherwise;
  };
  const std::uint64_t queries = labelled(benchmark.labels, sizes.models);
  sizes.targets = labelled(benchmark.target_labels, task.against ? sizes.targets : queries);
  sizes.queries = std::min<std::uint64_t>(queries, benchmark.sample) / benchmark.folds;
  if (!task.meshes.empty()) sizes.queries = task.meshes.size();
  const auto [models, pairs, bytes] = command.forecast(sizes);
  const std::string name =
      task.settings.empty() ? step.name : step.name + ' ' + label_of(task.settings);
  return {.name = name, .models = models, .pairs = pairs, .bytes = bytes};
}

}  // namespace jobs

JobSummary plan_job_file(const JobRequest& request, const Options& options) {
  return with_library_errors([&] {
    JobRequest local = request;  // A plan is wanted before there are workers.
    local.connect = [](const std::string&) { return nullptr; };
    jobs::Run run(local, options, true);
    run_indexes(run);
    run_steps(run);
    return std::move(run.summary);
  });
}

JobSummary run_job_file(const JobRequest& request, const Options& options) {
  return with_library_errors([&] {
    const std::string started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
    const Stopwatch watch;
    jobs::Run run(request, options, false);
    run.store.open();
    // The last run's manifest must not outlive the outputs that it describes.
    run.store.claim(run.plan.manifest());
    try {
      run_indexes(run);
      run_steps(run);
    } catch (const Error& error) {
      write_manifest(run, started, watch.seconds(), error.what());
      throw;
    }
    run.summary.skipped = run.skipped_names.size();
    write_manifest(run, started, watch.seconds(), "");
    return std::move(run.summary);
  });
}

}  // namespace shapedex
