// A step's table, multiplied out into checked tasks with their indexes and outputs.
#pragma once

#include <map>
#include <string>

#include "host/jobs/plan.h"

namespace shapedex::jobs {

/// Gives each output its own place inside the output folder, and lets later steps name it.
class Outputs {
 public:
  Outputs(const Plan& plan, Paths& paths);

  /// As the table's key `output` names it, or else `fallback`.
  fs::path of(const Node& table, const std::string& fallback, const Settings& settings);
  /// Sets all that a task prints to or writes.
  void assign(const Step& step, Task& task);

 private:
  fs::path at(const Node& place, const fs::path& name, const Settings& settings);

  fs::path folder_;
  Paths* paths_;
  std::map<fs::path, std::string> owners_;
};

class IndexPlanner {
 public:
  /// Reads the [collection] and [recipe] tables.
  IndexPlanner(const Node& document, const Paths& paths, Plan& plan);

  /// Gives an index a place among the outputs.
  void read_index(const Node& table, Outputs& outputs);

  /// Those that a step names, or else the job's only ones.
  [[nodiscard]] std::size_t collection_of(const Node& table) const;
  [[nodiscard]] RecipeVariants recipes_for(const Node& table) const;
  /// Into `Plan::indexes`, where it is added if it is new.
  std::size_t index_of(std::size_t collection, std::shared_ptr<const PlannedRecipe> recipe);

 private:
  void read_collection(const Node& table);

  const Paths* paths_;
  Plan* plan_;
  std::map<std::string, RecipeVariants> recipes_;
  std::map<std::pair<std::size_t, std::string>, std::size_t> index_numbers_;
};

class StepReader {
 public:
  StepReader(const Plan& plan, const Paths& paths, IndexPlanner& planner, Outputs& outputs)
      : plan_(&plan), paths_(&paths), indexes_(&planner), outputs_(&outputs) {}

  [[nodiscard]] Step read(const commands::CommandType& type, const Node& table) const;

 private:
  /// All of a task but its recipe and its outputs.
  [[nodiscard]] Task task_of(const Step& step, const Variant& variant) const;
  /// One task for each variant of the recipe.
  [[nodiscard]] std::vector<Task> with_recipes(const Step& step, const Node& table,
                                               const Task& bare) const;

  const Plan* plan_;
  const Paths* paths_;
  IndexPlanner* indexes_;
  Outputs* outputs_;
};

}  // namespace shapedex::jobs
