// The [recipe] tables of a job.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/jobs/keys.h"
#include "host/jobs/variants.h"

namespace shapedex::jobs {

struct PlannedRecipe {
  Recipe start;
  Node calibrate{};  ///< Its text, if it has any, names the collection to fit `start` to.
  bool per_mesh = false;
  double scale = 1;
  double jitter = 0;
  std::uint64_t seed = 1;
  Settings settings{};

  [[nodiscard]] bool is_calibrated() const { return !calibrate.text.empty(); }
  /// `start`, or its calibration, with the changes to its bandwidths.
  [[nodiscard]] Recipe finished(Recipe fitted) const;
  /// Equal for two that give equal recipes.
  [[nodiscard]] std::string identity() const;
};

using RecipeVariants = std::vector<std::shared_ptr<const PlannedRecipe>>;

RecipeVariants recipes_of(const Node& table, const Paths& paths);

}  // namespace shapedex::jobs
