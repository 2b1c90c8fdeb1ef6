// One run of a plan, or the forecast of one.
#pragma once

#include <map>
#include <set>
#include <string>

#include "host/jobs/inputs.h"
#include "host/jobs/plan.h"
#include "host/jobs/store.h"
#include "shapedex/engine.h"

namespace shapedex::jobs {

/// What the stages of a run share.
struct Run {
  Run(const JobRequest& request, const Options& given, bool dry);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  void note(std::string_view text) const;
  /// With the task's indexes and its recipe, which `run_indexes` has made.
  [[nodiscard]] std::unique_ptr<commands::Command> command_of(const Step& step,
                                                              const Task& task) const;
  /// The task's models and pairs, and about how many bytes it will write.
  [[nodiscard]] JobTask forecast(const Step& step, const Task& task,
                                 const commands::Command& command) const;

  const JobRequest* request;
  bool is_dry;  ///< Then nothing is computed or written.
  std::set<std::string> devices;
  std::set<std::string> skipped_names;
  Plan plan;
  Engine engine;  ///< For every task that has no resources of its own.
  Store store;
  InputHashes inputs;
  std::vector<IndexState> indexes;  ///< One to each of the plan's.
  /// Those of the tasks that take no index, with their calibrations.
  std::map<const PlannedRecipe*, Recipe> recipes;
  JobSummary summary;
};

/// Brings each index up to date, and calibrates the recipes that ask for it.
void run_indexes(Run& run);
void run_steps(Run& run);
/// `failure` is empty if the run came to its end.
void write_manifest(const Run& run, std::string_view started, double seconds,
                    std::string_view failure);

}  // namespace shapedex::jobs
