// A step's table, multiplied out into checked tasks.
#pragma once

#include "host/jobs/supplies.h"

namespace shapedex::jobs {

class StepReader {
 public:
  StepReader(const Plan& plan, const Paths& paths, Supplies& supplies, Outputs& outputs)
      : plan_(&plan), paths_(&paths), supplies_(&supplies), outputs_(&outputs) {}

  [[nodiscard]] Step read(const commands::Command& command, const Node& table) const;

 private:
  /// All of a task but its recipe and its outputs.
  [[nodiscard]] Task task_of(const commands::Command& command, const Variant& variant) const;
  /// One task for each variant of the recipe.
  [[nodiscard]] std::vector<Task> with_recipes(const commands::Command& command, const Node& table,
                                               const Task& bare) const;

  const Plan* plan_;
  const Paths* paths_;
  Supplies* supplies_;
  Outputs* outputs_;
};

}  // namespace shapedex::jobs
