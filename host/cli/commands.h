// What each command does once its arguments are parsed. Each returns the exit status.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/cli/console.h"
#include "host/cli/table.h"
#include "shapedex/classify.h"
#include "shapedex/duplicates.h"

namespace shapedex::cli {

enum ExitStatus { kDone = 0, kFailed = 1, kWrongUsage = 2, kSomeSkipped = 3 };

struct MatchArguments {
  std::vector<int> samples, seeds;  ///< For both meshes, or for each.
  std::optional<ContextFrame> frame;
  std::optional<double> outlier_cost;
  std::vector<std::function<void(ShapeContexts&)>> changes;  ///< To the recipe's weights.
  std::filesystem::path aligned, lines;
};

/// Every command's arguments. Each reads those that it declares.
struct Arguments {
  std::string target;  ///< The index, matrix or mesh that comes first.
  std::vector<std::filesystem::path> paths;
  std::filesystem::path output;
  std::string against;
  std::string preset;
  std::string config;
  std::string from_list;
  IndexRequest index;
  DuplicateRequest duplicates;
  LabelSource labels;
  Metric metric;
  MatchArguments match;
  std::optional<std::size_t> k;
  std::optional<float> radius;
  std::size_t sample = 20;
  ClassifyBy method = ClassifyBy::kNeighbors;
  bool approximate = false;
  bool macro = false;
  Format format = Format::kTable;
  Options options;
};

int run_index(Arguments& arguments, Console& console);
int run_merge(Arguments& arguments, Console& console);
int run_export(Arguments& arguments, Console& console);
int run_calibrate(Arguments& arguments, Console& console);

int run_query(Arguments& arguments, Console& console);
int run_neighbors(Arguments& arguments, Console& console);
int run_matrix(Arguments& arguments, Console& console);
int run_duplicates(Arguments& arguments, Console& console);
int run_eval(Arguments& arguments, Console& console);
int run_classify(Arguments& arguments, Console& console);
int run_match(Arguments& arguments, Console& console);

int run_info(Arguments& arguments, Console& console);
int run_verify(Arguments& arguments, Console& console);
int run_devices(Arguments& arguments, Console& console);

/// The one that --preset or --config names, if either does.
std::optional<Recipe> named_recipe(const Arguments& arguments);

}  // namespace shapedex::cli
