#include "host/jobs/step_reader.h"

#include <fmt/format.h>

#include <algorithm>

namespace shapedex::jobs {

using commands::Command;
using commands::Option;
using commands::OptionList;

namespace {

std::string usual_title(const Command& command) {
  static const std::map<std::string, std::string> titles{
      {"query", "Nearest models"}, {"neighbors", "Neighbours"}, {"duplicates", "Duplicates"},
      {"match", "Match"},          {"eval", "Scores"},          {"sensitivity", "Sensitivity"},
      {"diff", "What changed"}};
  return titles.contains(command.name) ? titles.at(command.name) : command.name;
}

}  // namespace

Task StepReader::task_of(const Command& command, const Variant& variant) const {
  const Node& table = variant.table;
  const bool takes_matrix = command.name == "eval" || command.name == "rank";
  const OptionList options = options_of(command, {"preset", "config"});
  std::vector<std::string> others{"recipe", "preset", "config", "title",
                                  "output", "sweep",  "cases"};
  if (takes_matrix) others.emplace_back("matrix");
  if (command.name == "eval") others.emplace_back("average-over");
  check_keys(table, options, others);

  Task task{variant.settings, {}, {}};
  task.arguments.options = plan_->options;
  task.resolved = set_options(table, options, *paths_, task.arguments);
  for (const auto& [key, values] : task.resolved) {
    const Option::Role role = option_named(command, key)->role;
    std::vector<fs::path>& inputs = role == Option::kMesh ? task.meshes : task.files;
    if (role != Option::kPlain) inputs.insert(inputs.end(), values.begin(), values.end());
  }
  if (const Node* matrix = table.find("matrix")) {
    for (const char* key : {"collection", "against", "recipe", "preset", "config"}) {
      if (table.find(key) != nullptr)
        matrix->fail(fmt::format("'matrix' cannot go with '{}'", key));
    }
    task.files.push_back(paths_->input(*matrix, matrix->joined()));
    task.arguments.eval.sources = {task.files.back()};
    task.resolved.emplace_back("matrix", task.arguments.eval.sources);
  }
  return task;
}

std::vector<Task> StepReader::with_recipes(const Command& command, const Node& table,
                                           const Task& bare) const {
  const bool names_recipe = table.find("recipe") != nullptr || table.find("preset") != nullptr ||
                            table.find("config") != nullptr;
  if (command.name == "diff" && names_recipe) table.fail("a diff takes no recipe");
  const bool takes_meshes = command.name == "match" || command.name == "diff";
  if (table.find("matrix") != nullptr || (takes_meshes && !names_recipe)) return {bare};
  std::vector<std::size_t> collections;
  if (option_named(command, "collection") != nullptr)
    collections.push_back(supplies_->collection_of(table));
  if (const Node* against = table.find("against"))
    collections.push_back(plan_->collection_named(*against));
  const auto given = std::ranges::find_if(
      collections, [&](std::size_t i) { return !plan_->collections[i].given_index.empty(); });
  if (given != collections.end() && names_recipe)
    table.fail("a collection that is an index has its own recipe");
  const RecipeVariants recipes =
      given == collections.end() ? supplies_->recipes_for(table)
                                 : RecipeVariants{std::make_shared<PlannedRecipe>(PlannedRecipe{
                                       Index(plan_->collections[*given].given_index).recipe()})};
  std::vector<Task> tasks;
  for (const auto& recipe : recipes) {
    Task& task = tasks.emplace_back(bare);
    task.settings.insert(task.settings.end(), recipe->settings.begin(), recipe->settings.end());
    if (collections.empty()) task.recipe = recipe;
    if (!collections.empty()) task.index = supplies_->index_of(collections[0], recipe);
    if (collections.size() > 1) task.against = supplies_->index_of(collections[1], recipe);
  }
  return tasks;
}

Step StepReader::read(const Command& command, const Node& table) const {
  const bool is_named = table.key != command.name;
  Step step{&command, is_named ? command.name + '.' + table.key : command.name,
            table.text_or("title", is_named ? table.key : usual_title(command))};
  const Node* average = table.find("average-over");
  if (average != nullptr) step.average_over = average->joined();
  for (const Variant& variant : variants_of(table)) {
    for (const Node& item : variant.table.items) {
      const Node* fixed = table.find(item.key);
      if (step.gathers() && is_presentation(item.key) &&
          (fixed == nullptr || fixed->text != item.text))
        item.fail(fmt::format("'{}' holds for the whole step, and cannot vary", item.key));
    }
    for (Task& task : with_recipes(command, variant.table, task_of(command, variant))) {
      if (!step.gathers() || step.tasks.empty()) outputs_->assign(step, variant.table, task);
      variant.table.checked([&] { check_task(*plan_, step, task); });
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
  if (step.tasks.size() == 1 && step.tasks[0].arguments.eval.table == commands::ScoreTable::kGains)
    table.fail("gains need two methods: add cases or a sweep");
  return step;
}

}  // namespace shapedex::jobs
