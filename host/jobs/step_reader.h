// A step's table, multiplied out into checked tasks.
#pragma once

#include "host/jobs/index_planner.h"

namespace shapedex::jobs {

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
