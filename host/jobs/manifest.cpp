// What a run was given and what it did, as JSON.
#include "host/io/json_text.h"
#include "host/io/output_file.h"
#include "host/jobs/run.h"

namespace shapedex::jobs {
namespace {

Json json_of(const Given& options) {
  Json::Members members;
  for (const auto& [key, values] : options)
    members.emplace_back(key, values.size() == 1 ? Json(values[0]) : Json::list(values));
  return Json::object(members);
}

Json paths_json(std::span<const fs::path> paths) {
  return Json::list(paths, [](const fs::path& path) { return path.native(); });
}

Json task_json(const Run& run, const Task& task) {
  Json::Members members{{"variant", label_of(task.settings)}, {"options", json_of(task.resolved)}};
  if (task.index) members.emplace_back("index", *task.index);
  if (task.against) members.emplace_back("against", *task.against);
  if (const auto recipe = run.recipes.find(task.recipe.get()); recipe != run.recipes.end())
    members.emplace_back("recipe", recipe->second.toml());
  members.emplace_back("outputs", paths_json(task.outputs));
  return Json::object(members);
}

Json config_json(const Run& run) {
  const Plan& plan = run.plan;
  Json::Members collections;
  for (const Collection& collection : plan.collections)
    collections.emplace_back(collection.name, json_of(collection.resolved));
  std::vector<Json> indexes;
  for (std::size_t i = 0; i < plan.indexes.size(); ++i) {
    indexes.push_back(
        Json::object({{"collection", plan.collections[plan.indexes[i].collection].name},
                      {"folder", run.indexes[i].folder.native()},
                      {"recipe", run.indexes[i].recipe.toml()}}));
  }
  const auto step_json = [&](const Step& step) {
    return Json::object(
        {{"name", step.name},
         {"command", step.type->name},
         {"average_over", step.average_over.empty() ? Json() : Json(step.average_over)},
         {"tasks",
          Json::list(step.tasks, [&](const Task& task) { return task_json(run, task); })}});
  };
  return Json::object(
      {{"title", plan.title},
       {"output", plan.output.native()},
       {"device", std::array{"auto", "cpu", "cuda"}[static_cast<int>(plan.options.device)]},
       {"threads", plan.options.threads},
       {"memory", plan.options.memory},
       {"collections", Json::object(collections)},
       {"indexes", Json::list(indexes)},
       {"steps", Json::list(plan.steps, step_json)},
       {"report", plan.report ? Json(plan.report->output.native()) : Json()}});
}

Json inputs_json(const Run& run) {
  std::map<std::string, Json> collections;
  for (std::size_t i = 0; i < run.indexes.size(); ++i) {
    const IndexState& index = run.indexes[i];
    const std::string& name = run.plan.collections[run.plan.indexes[i].collection].name;
    if (index.fingerprint.empty()) continue;
    collections.emplace(name, Json::object({{"hash", index.contents_hash},
                                            {"models", index.models},
                                            {"skipped", index.skipped.size()}}));
  }
  const auto& hashes = run.inputs.all();
  return Json::object({{"collections", Json::object({collections.begin(), collections.end()})},
                       {"files", Json::object({hashes.begin(), hashes.end()})}});
}

}  // namespace

void write_manifest(const Run& run, std::string_view started, double seconds,
                    std::string_view failure) {
  const auto timing = [](const JobTask& task) {
    return Json::object({{"name", task.name},
                         {"reused", task.is_reused},
                         {"seconds", std::round(task.seconds * 1e3) / 1e3},
                         {"models", task.models},
                         {"bytes", task.bytes},
                         {"outputs", paths_json(task.outputs)}});
  };
  const Json manifest = Json::object({{"version", SHAPEDEX_VERSION},
                                      {"job", run.request->file.native()},
                                      {"overrides", Json::list(run.request->overrides)},
                                      {"working_folder", fs::current_path().native()},
                                      {"started", started},
                                      {"seconds", std::round(seconds * 1e3) / 1e3},
                                      {"error", failure.empty() ? Json() : Json(failure)},
                                      {"devices", Json::list(run.devices)},
                                      {"meshes_parsed", run.summary.parsed},
                                      {"inputs", inputs_json(run)},
                                      {"config", config_json(run)},
                                      {"tasks", Json::list(run.summary.tasks, timing)}});
  OutputFile out(run.plan.manifest());
  out.write(manifest.indented() + '\n');
  out.commit();
  run.store.record(run.plan.manifest(), "");
}

}  // namespace shapedex::jobs
