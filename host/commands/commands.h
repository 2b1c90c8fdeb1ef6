// What each command does once its arguments are parsed. Each returns the exit status.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/commands/console.h"
#include "host/commands/table.h"
#include "host/eval/matrix_options.h"
#include "shapedex/classify.h"
#include "shapedex/cluster.h"
#include "shapedex/diff.h"
#include "shapedex/duplicates.h"
#include "shapedex/match.h"
#include "shapedex/report.h"
#include "shapedex/sensitivity.h"

namespace shapedex::commands {

enum ExitStatus { kDone = 0, kFailed = 1, kWrongUsage = 2, kSomeSkipped = 3 };

struct MatchArguments {
  std::vector<int> samples, seeds;  ///< For both meshes, or for each.
  std::optional<ContextFrame> frame;
  std::optional<double> outlier_cost;
  std::vector<std::function<void(ShapeContexts&)>> changes;  ///< To the recipe's weights.
  std::filesystem::path aligned, lines;
};

struct CopyArguments {
  bool redundant = false;
  bool null = false;
  std::filesystem::path leak_check, coloured;
};

enum class ScoreTable { kScores, kSummary, kClasses, kQueries, kCurve, kGains };

struct EvalArguments {
  std::vector<std::string> sources;  ///< One to a method.
  std::vector<std::string> fused;
  std::vector<double> weights;
  MatrixOptions matrices;
  bool equalise = true;
  bool macro = false;
  ScoreTable table = ScoreTable::kScores;
  std::size_t resamples = 0;
  ListStyle list_style = ListStyle::kPlain;
};

struct ReportArguments {
  bool classes = false;
  bool no_classes = false;
  bool duplicates = true;
  bool exact = false;
};

struct RunArguments {
  std::vector<std::string> overrides;
  bool dry_run = false;
  ClusterConnector connect;
};

/// Every command's arguments. Each reads those that it declares.
struct Arguments {
  std::string target;  ///< The index, mesh or job that comes first.
  std::vector<std::filesystem::path> paths;
  std::filesystem::path output;
  std::filesystem::path html;
  std::string title;
  std::string against;
  std::string preset;
  std::string config;
  std::string from_list;
  std::string cluster;
  IndexRequest index;
  DuplicateRequest duplicates;
  Benchmark benchmark;
  Metric metric;
  CopyArguments copies;
  MatchArguments match;
  EvalArguments eval;
  ReportArguments report;
  SensitivityRequest sensitivity;
  RunArguments run;
  std::optional<std::size_t> k;
  std::optional<float> radius;
  std::size_t sample = 20;
  ClassifyBy method = ClassifyBy::kNeighbors;
  bool approximate = false;
  Format format = Format::kTable;
  Options options;

  /// A job gives these: a recipe that has no file, and the report that gets the command's views.
  std::optional<Recipe> recipe;
  Report* job_report = nullptr;
};

int run_index(Arguments& arguments, Console& console);
int run_merge(Arguments& arguments, Console& console);
int run_export(Arguments& arguments, Console& console);
int run_calibrate(Arguments& arguments, Console& console);

int run_query(Arguments& arguments, Console& console);
int run_neighbors(Arguments& arguments, Console& console);
int run_matrix(Arguments& arguments, Console& console);
int run_duplicates(Arguments& arguments, Console& console);
int run_diff(Arguments& arguments, Console& console);
int run_classify(Arguments& arguments, Console& console);
int run_match(Arguments& arguments, Console& console);

int run_eval(Arguments& arguments, Console& console);
int run_rank(Arguments& arguments, Console& console);
int run_sensitivity(Arguments& arguments, Console& console);
int run_report(Arguments& arguments, Console& console);

int run_info(Arguments& arguments, Console& console);
int run_verify(Arguments& arguments, Console& console);
int run_devices(Arguments& arguments, Console& console);

/// The one that a job, --preset or --config names, if any does.
std::optional<Recipe> named_recipe(const Arguments& arguments);
/// One path to a line, or between NULs as `find -print0` writes them.
std::vector<std::filesystem::path> listed_paths(const std::string& list);
Search search_of(const Arguments& arguments);
std::optional<Index> other_index(const Arguments& arguments);
/// The two that `match` and `diff` take. Throws a UsageError if an output is one of them.
std::array<Mesh, 2> read_two_meshes(const Arguments& arguments,
                                    std::initializer_list<std::filesystem::path> outputs);
DuplicateRequest duplicate_request_of(const Arguments& arguments);
MatchRequest match_request_of(const Arguments& arguments);

}  // namespace shapedex::commands
