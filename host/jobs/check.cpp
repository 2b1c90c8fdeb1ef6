// Mistakes that no single key shows.
#include "host/commands/scoring.h"
#include "host/eval/matrix_file.h"
#include "host/eval/matrix_names.h"
#include "host/jobs/plan.h"
#include "host/labels/labels.h"
#include "host/search/comparison.h"
#include "host/store/selection.h"

namespace shapedex::jobs {
namespace {

void check_labels(const LabelSource& labels) {
  std::error_code error;
  if (fs::exists(labels.file, error)) read_labels(labels.file);
  if (!labels.pattern.empty()) labelled_models({}, labels);
}

void check_metric(const Plan& plan, const Task& task) {
  const PlannedIndex& index = plan.indexes[*task.index];
  const Metric& metric = task.arguments.metric;
  if (index.recipe && index.recipe->is_calibrated()) {
    chosen_channels(index.recipe->start, metric);
    return;
  }
  const fs::path& given = plan.collections[index.collection].given_index;
  const Encoder encoder(index.recipe ? index.recipe->start : Index(given).recipe());
  const MetricTerms refuses_a_wrong_metric(encoder, metric);
  if (task.against && !index.recipe && !plan.indexes[*task.against].recipe)
    require_same_recipe(
        Index(given), Index(plan.collections[plan.indexes[*task.against].collection].given_index));
}

bool is_output(const Plan& plan, const fs::path& file) {
  return is_within(resolved(file).native(), resolved(plan.output).native());
}

}  // namespace

void check_task(const Plan& plan, const Step& step, const Task& task) {
  commands::Arguments arguments = task.arguments;
  const std::string& command = step.command->name;
  if (task.recipe) arguments.recipe = task.recipe->finished(task.recipe->start);
  check_labels(arguments.benchmark.labels);
  check_labels(arguments.benchmark.target_labels);
  commands::check_weights(arguments);
  if (task.index && command != "duplicates" && command != "export") check_metric(plan, task);
  if (!arguments.eval.sources.empty()) commands::check_matrix_metric(arguments);
  for (const DistanceSource& source : commands::sources_of(arguments)) {
    if (source.matrix.empty()) continue;
    readable_matrix_format(source.matrix);
    // An earlier step may be yet to write the matrix or its names.
    if (!is_output(plan, source.matrix)) MatrixNames::of(source, arguments.benchmark);
  }
  if (arguments.approximate && arguments.radius && !arguments.k)
    throw UsageError("approximate search needs a k, even with a radius");
  if (command == "matrix") matrix_format(arguments.output);
  if (command == "match") commands::match_request_of(arguments);
  if (command == "diff" && arguments.paths.size() != 2) throw UsageError("a diff takes two meshes");
  if (command == "sensitivity") check_sensitivity(*arguments.recipe, arguments.sensitivity);
}

}  // namespace shapedex::jobs
