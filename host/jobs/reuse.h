// Work is done again only if its fingerprint, of all that bears on it, has changed. An empty
// fingerprint stands for work that cannot be reused.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "host/jobs/run.h"
#include "host/report/view.h"

namespace shapedex::jobs {

/// Empty if any part is.
std::string joined_fingerprint(const std::vector<std::string>& parts);
/// Of what decides a task's results: the build, its options and its inputs.
std::string results_fingerprint(Run& run, const Step& step, const Task& task);
/// Of where they go.
std::string outputs_fingerprint(const Plan& plan, const Task& task);

/// What a task gives besides its files.
struct TaskResult {
  std::vector<View> views;
  std::vector<SkippedFile> skipped;
  std::string text;  ///< A table or a conclusion to show.
  std::string fingerprint;
};

/// Gets a report for its views, if the job has one. Returns the exit status.
using Work = std::function<int(Report* part, std::string& text)>;

/// Does the work, unless this is a plan, or its outputs and result are there from the same
/// fingerprint. Adds the task to the run's summary.
TaskResult run_or_reuse(Run& run, JobTask task, const std::string& fingerprint, const Work& work);

/// The same for a step whose tasks share one table and one view.
TaskResult run_sweep(Run& run, const Step& step);

}  // namespace shapedex::jobs
