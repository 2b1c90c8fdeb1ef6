// Reads a job's collections and recipes, and plans an index for each pair that is in use.
#pragma once

#include <map>
#include <string>

#include "host/jobs/outputs.h"

namespace shapedex::jobs {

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

}  // namespace shapedex::jobs
