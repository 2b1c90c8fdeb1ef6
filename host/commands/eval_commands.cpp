// Commands that judge retrieval.
#include <fmt/core.h>

#include <algorithm>

#include "host/commands/page.h"
#include "host/commands/scoring.h"
#include "host/eval/matrix_names.h"
#include "host/eval/measures.h"
#include "shapedex/error.h"

namespace shapedex::commands {
namespace {

bool is_index(const std::string& source) {
  // A job may be yet to write it.
  return std::filesystem::is_directory(source) || source.ends_with(".idx");
}

void require_no_metric(const Metric& metric) {
  const char* const options = !metric.channels.empty() || !metric.invariant
                                  ? "--channels and --metric"
                              : metric.distinguish_mirrors || metric.size_weight != 0
                                  ? "--distinguish-mirrors and --size-weight"
                              : metric.matching || metric.shortlist ? "--matching and --shortlist"
                                                                    : nullptr;
  if (options != nullptr)
    throw UsageError(fmt::format("{} need an index: a matrix's distances are fixed", options));
}

}  // namespace

void check_matrix_metric(const Arguments& arguments) {
  if (std::ranges::any_of(arguments.eval.sources, is_index)) return;
  require_no_metric(arguments.metric);
  if (!arguments.against.empty())
    throw UsageError("--against needs an index: a matrix's targets are fixed");
}

void check_weights(const Arguments& arguments) {
  const EvalArguments& own = arguments.eval;
  if (own.weights.empty() || own.weights.size() == 1 + own.fused.size()) return;
  throw UsageError(fmt::format("there are {} weights for {} sources of distances",
                               own.weights.size(), 1 + own.fused.size()));
}

std::vector<DistanceSource> sources_of(const Arguments& arguments) {
  std::vector<DistanceSource> sources;
  for (const auto* paths : {&arguments.eval.sources, &arguments.eval.fused}) {
    for (const std::string& path : *paths)
      sources.push_back({.matrix = is_index(path) ? "" : path});
  }
  arguments.eval.matrices.apply(sources, arguments.benchmark);
  return sources;
}

Method method_of(const Arguments& arguments, std::size_t number) {
  check_weights(arguments);
  check_matrix_metric(arguments);
  const EvalArguments& own = arguments.eval;
  const std::vector<DistanceSource> sources = sources_of(arguments);
  Method method{{}, own.equalise};
  for (std::size_t i = 0; i <= own.fused.size(); ++i) {
    DistanceSource& added =
        method.sources.emplace_back(sources.at(i == 0 ? number : own.sources.size() + i - 1));
    if (added.matrix.empty()) added.index.emplace(i == 0 ? own.sources[number] : own.fused[i - 1]);
    if (i == 0) added.metric = arguments.metric;
    if (i == 0 && added.index) added.against = other_index(arguments);
    if (!own.weights.empty()) added.weight = own.weights[i];
  }
  return method;
}

int run_eval(Arguments& arguments, Console& console) {
  const EvalArguments& own = arguments.eval;
  if (own.table == ScoreTable::kGains && own.sources.size() < 2)
    throw UsageError("gains need two methods: name two indexes or matrices");
  Page page(arguments, "Scores");
  if (page.is_wanted()) arguments.benchmark.map_side = kMapSide;
  std::vector<ScoredMethod> methods;
  // A mistake in the last matrix's names should not wait for the scores of the first.
  for (const DistanceSource& source : sources_of(arguments)) {
    if (!source.matrix.empty()) MatrixNames::of(source, arguments.benchmark);
  }
  for (const std::string& source : own.sources) {
    const Method method = method_of(arguments, methods.size());
    if (method.sources[0].index) page->add_skipped(method.sources[0].index->skipped());
    methods.push_back({source, evaluate(method, arguments.benchmark, arguments.options)});
    const Evaluation& result = methods.back().evaluation;
    console.say(fmt::format(
        "{} average over {} queries in {} classes, among {} models; queries left out: {}",
        own.macro ? "macro" : "micro", result.queries, result.classes, result.models,
        left_out_text(result.left_out)));
  }
  print_scores(arguments, methods, console);
  if (page.is_wanted()) page->add_scores(page.title(), methods, own.macro);
  return page.finish(console);
}

int run_rank(Arguments& arguments, Console& console) {
  const std::size_t lists =
      write_ranked_lists(method_of(arguments), arguments.benchmark,
                         {arguments.eval.list_style, arguments.k.value_or(SIZE_MAX)},
                         arguments.output, arguments.options);
  console.say(fmt::format("{}: {} ranked lists", arguments.output.string(), lists));
  return kDone;
}

}  // namespace shapedex::commands
