// The options of the library's requests, each declared once for every front. A member that is added
// to one of these structs fails a test until it has an option here.
#pragma once

#include "host/commands/option.h"
#include "host/eval/matrix_options.h"
#include "shapedex/classify.h"
#include "shapedex/diff.h"
#include "shapedex/duplicates.h"
#include "shapedex/match.h"
#include "shapedex/scan.h"
#include "shapedex/sensitivity.h"

namespace shapedex::commands {

/// What is scored, whichever indexes and matrices the distances come from.
struct ScoringRequest {
  Benchmark benchmark;
  MatrixOptions matrices;
  Metric metric;  ///< Of a method's first source.
  std::vector<double> weights;
  bool equalise = true;

  /// Throws a UsageError unless the weights are for that many sources.
  void check_weights(std::size_t sources) const;
  /// `matrices` has been applied to the sources.
  [[nodiscard]] Method method_of(std::vector<DistanceSource> sources,
                                 const std::optional<Index>& against) const;
};

/// Whether a mesh is taken as a scan of part of a model, and how. Each option of a scan says so.
struct PartialRequest {
  bool is_partial = false;
  ScanRequest scan;

  /// For the second mesh of a match or a diff. A point cloud is always a scan.
  [[nodiscard]] bool takes(const Mesh& mesh) const { return is_partial || mesh.info().points > 0; }
  /// Throws a UsageError for any setting of the metric but its unit.
  [[nodiscard]] ScanRequest for_search(const Metric& metric) const;
  /// A diff of either kind.
  [[nodiscard]] Diff diff(const Mesh& a, const Mesh& b, const DiffRequest& request,
                          const Options& options) const;
};

/// Such as "512M". Throws a UsageError.
std::uint64_t bytes_of_size(const std::string& text);

OptionList resource_options(Options& options);
OptionList device_options(Options& options);  ///< With the resources.
OptionList recipe_options(const std::function<void(const Recipe&)>& use);
OptionList recipe_options(std::optional<Recipe>& recipe);
OptionList index_options(IndexRequest& request);  ///< Without the paths and the recipe.

OptionList metric_options(Metric& metric);
/// For searches, whose sizes and filters use the assumed unit too.
OptionList search_metric_options(Metric& metric);
OptionList search_options(Search& search);  ///< Without the metric and the next one.
Option query_parts_option(bool& by_parts);
Option approximate_option(Search& search);
Option sizes_option(bool& sizes);
Option show_copies_option(bool& shows_copies);
Option rows_option(MatrixRequest& request);
OptionList label_options(LabelSource& labels);
OptionList vote_options(ClassifyRequest& request);

OptionList benchmark_options(Benchmark& benchmark);  ///< The labels of queries and targets.
OptionList sample_options(Benchmark& benchmark);
OptionList scoring_options(ScoringRequest& request);  ///< Without the sample and the metric.
OptionList list_options(ListRequest& request);
OptionList sensitivity_options(SensitivityRequest& request);

OptionList duplicate_options(DuplicateRequest& request);
OptionList diff_options(DiffRequest& request);
OptionList partial_options(PartialRequest& request);  ///< The flag, and the next one.
OptionList scan_options(PartialRequest& request);
Option model_unit_option(PartialRequest& request);
Option coloured_option(std::filesystem::path& file);
Option html_option(std::filesystem::path& file);
OptionList match_options(MatchRequest& request);  ///< With the recipe.
/// Throws a UsageError if the recipe has none.
const ShapeContexts& contexts_of(const Recipe& recipe);

}  // namespace shapedex::commands
