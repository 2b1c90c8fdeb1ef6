#include "host/jobs/step_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/labels/labels.h"
#include "host/search/comparison.h"
#include "host/store/selection.h"

namespace shapedex::jobs {

using commands::Option;

namespace {

void check_metric(const Plan& plan, const Task& task, const Metric& metric) {
  const PlannedIndex& index = plan.indexes[*task.index];
  if (index.recipe && index.recipe->is_calibrated()) {
    chosen_channels(index.recipe->start, metric);
    return;
  }
  const fs::path& given = plan.collections[index.collection].given_index;
  const Encoder encoder(index.recipe ? index.recipe->start : Index(given).recipe());
  const Distance refuses_a_wrong_metric(encoder, metric);
  if (task.against && !index.recipe && !plan.indexes[*task.against].recipe)
    require_same_recipe(
        Index(given), Index(plan.collections[plan.indexes[*task.against].collection].given_index));
}

// Finds the mistakes that no single key shows.
void check_task(const Plan& plan, const Task& task, const commands::Command& command) {
  command.check([&](const fs::path& file) {
    return is_within(resolved(file).native(), resolved(plan.output).native());
  });
  const commands::TaskFacts facts = command.facts();
  for (const LabelSource& labels : {facts.benchmark.labels, facts.benchmark.target_labels}) {
    if (std::error_code error; fs::exists(labels.file, error)) read_labels(labels.file);
    if (!labels.pattern.empty()) labelled_models({}, labels);
  }
  if (facts.metric != nullptr && task.index) check_metric(plan, task, *facts.metric);
}

}  // namespace

Task StepReader::task_of(const Step& step, const Variant& variant) const {
  const Node& table = variant.table;
  check_keys(table, step.options,
             {"recipe", "preset", "config", "title", "output", "sweep", "cases"});
  Task task{variant.settings, table, values_in(table, step.options, *paths_)};
  // The task's recipe stands for these.
  task.resolved.erase("preset");
  task.resolved.erase("config");
  for (const auto& [key, values] : task.resolved) {
    const Option::Role role = step.options.find(key)->role;
    std::vector<fs::path>& inputs = role == Option::kMesh ? task.meshes : task.files;
    if (role != Option::kPlain) inputs.insert(inputs.end(), values.begin(), values.end());
  }
  if (const Node* matrix = table.find("matrix")) {
    for (const char* key : {"collection", "against", "recipe", "preset", "config"}) {
      if (table.find(key) != nullptr)
        matrix->fail(fmt::format("'matrix' cannot go with '{}'", key));
    }
  }
  return task;
}

std::vector<Task> StepReader::with_recipes(const Step& step, const Node& table,
                                           const Task& bare) const {
  const bool names_recipe = table.find("recipe") != nullptr || table.find("preset") != nullptr ||
                            table.find("config") != nullptr;
  const bool takes_index = step.options.find("collection") != nullptr;
  const bool takes_recipe = takes_index || step.options.find("preset") != nullptr;
  if (names_recipe && !takes_recipe)
    table.fail(fmt::format("a {} takes no recipe", step.type->name));
  const bool needs_recipe =
      takes_recipe && step.type->in_jobs != commands::CommandType::kStepWithNamedRecipeOnly;
  if (table.find("matrix") != nullptr || (!needs_recipe && !names_recipe)) return {bare};
  std::vector<std::size_t> collections;
  if (takes_index) collections.push_back(indexes_->collection_of(table));
  if (const Node* against = table.find("against"))
    collections.push_back(plan_->collection_named(*against));
  const auto given = std::ranges::find_if(
      collections, [&](std::size_t i) { return !plan_->collections[i].given_index.empty(); });
  if (given != collections.end() && names_recipe)
    table.fail("a collection that is an index has its own recipe");
  const RecipeVariants recipes =
      given == collections.end() ? indexes_->recipes_for(table)
                                 : RecipeVariants{std::make_shared<PlannedRecipe>(PlannedRecipe{
                                       Index(plan_->collections[*given].given_index).recipe()})};
  std::vector<Task> tasks;
  for (const auto& recipe : recipes) {
    Task& task = tasks.emplace_back(bare);
    task.settings.insert(task.settings.end(), recipe->settings.begin(), recipe->settings.end());
    if (collections.empty()) task.recipe = recipe;
    if (!collections.empty()) task.index = indexes_->index_of(collections[0], recipe);
    if (collections.size() > 1) task.against = indexes_->index_of(collections[1], recipe);
  }
  return tasks;
}

Step StepReader::read(const commands::CommandType& type, const Node& table) const {
  const bool is_named = table.key != type.name;
  Step step{&type, type.options(commands::kJobs),
            dynamic_cast<commands::SweepCommand*>(type.create().get()) != nullptr,
            is_named ? type.name + '.' + table.key : type.name,
            table.text_or("title", is_named || type.title.empty() ? table.key : type.title)};
  const Node* average = table.find("average-over");
  if (average != nullptr) step.average_over = average->joined();
  std::unique_ptr<commands::Command> command;
  for (const Variant& variant : variants_of(table)) {
    for (const Node& item : variant.table.items) {
      const Node* fixed = table.find(item.key);
      if (step.is_presentation(item.key) && (fixed == nullptr || fixed->text != item.text))
        item.fail(fmt::format("'{}' holds for the whole step, and cannot vary", item.key));
    }
    for (Task& task : with_recipes(step, variant.table, task_of(step, variant))) {
      if (!step.is_sweep || step.tasks.empty()) outputs_->assign(step, task);
      const Recipe recipe = task.recipe ? task.recipe->finished(task.recipe->start) : Recipe();
      // No index has its folder yet.
      command = step.command_of(task, plan_->options, task.recipe ? &recipe : nullptr,
                                [](std::size_t) { return "planned.idx"; });
      variant.table.checked([&] { check_task(*plan_, task, *command); });
      for (const fs::path& output : command->facts().side_outputs) task.outputs.push_back(output);
      step.tasks.push_back(std::move(task));
      if (step.tasks.size() > kMostVariants)
        table.fail(fmt::format("a step has at most {} tasks", kMostVariants));
    }
  }
  std::vector<std::string> swept;
  for (const Task& task : step.tasks) {
    for (const auto& setting : task.settings) swept.push_back(setting.first);
  }
  if (average != nullptr && std::ranges::count(swept, step.average_over) == 0)
    average->fail_unknown("swept key", step.average_over, swept);
  if (step.is_sweep)
    table.checked(
        [&] { dynamic_cast<commands::SweepCommand&>(*command).check_count(step.tasks.size()); });
  return step;
}

}  // namespace shapedex::jobs
