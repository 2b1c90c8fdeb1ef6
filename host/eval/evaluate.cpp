#include <fmt/core.h>

#include "host/eval/distance_map.h"
#include "host/eval/fusion.h"
#include "host/eval/scorer.h"

namespace shapedex {
namespace {

// Between separate sets a matrix has no diagonal, and only its scores can show that it is reversed.
void note_if_worse_than_chance(const Method& method, const BenchmarkSets& sets,
                               const Evaluation& result, Call& call) {
  const auto is_matrix = [](const DistanceSource& source) {
    return !source.index && !holds_embeddings(source);
  };
  // Were the classes of one size, a random order would give a first tier of one over their number.
  const auto classes = static_cast<double>(sets.targets.labels.class_names.size());
  if (std::ranges::any_of(method.sources, is_matrix) && result.micro.first_tier * classes < 0.25 &&
      result.micro.nearest_neighbor * classes < 0.25)
    call.note(
        "the scores are worse than chance; --values says whether a matrix holds similarities or "
        "distances");
}

Evaluation score(const Method& method, const Benchmark& benchmark, Call& call) {
  const BenchmarkSets sets = benchmark_sets_of(method, benchmark);
  if (sets.unlabelled > 0 && sets.is_one_set) {
    call.note(fmt::format("{} of {} models have no label and are left out", sets.unlabelled,
                          sets.unlabelled + sets.queries.size()));
  }
  const QueryChoice choice = choose_queries(sets, benchmark);
  // A few rows too many cost less than losing the symmetry of a square.
  const bool takes_all = sets.is_one_set && 4 * choice.queries.size() > 3 * sets.queries.size();
  const std::vector<std::uint32_t> rows =
      takes_all ? first_numbers(sets.queries.size()) : choice.queries;

  Fusion fusion(method, benchmark, sets, rows, call);
  Scorer scorer(sets, choice);
  std::optional<Scorer> plain_scorer;
  if (fusion.reranks()) plain_scorer.emplace(sets, choice);
  std::optional<DistanceMapBuilder> map;
  if (benchmark.map_side > 0) map.emplace(sets, rows, benchmark.map_side);
  fusion.visit_rows([&](std::size_t row, auto plain, auto distances) {
    if (map) map->add(row, distances);
    const auto chosen = std::ranges::lower_bound(choice.queries, rows[row]);
    if (chosen == choice.queries.end() || *chosen != rows[row]) return;
    scorer.add(chosen - choice.queries.begin(), distances);
    if (plain_scorer) plain_scorer->add(chosen - choice.queries.begin(), plain);
  });

  Evaluation result = scorer.evaluation();
  if (plain_scorer) {
    const Evaluation plain = plain_scorer->evaluation();
    result.plain = Averages{plain.micro, plain.macro};
  }
  note_if_worse_than_chance(method, sets, result, call);
  if (map) result.map = map->take();
  return result;
}

}  // namespace

Evaluation evaluate(const Method& method, const Benchmark& benchmark, const Options& options) {
  return run_call(options, [&](Call& call) { return score(method, benchmark, call); });
}

Evaluation evaluate(const Index& index, const LabelSource& labels, const Metric& metric,
                    const Options& options) {
  return evaluate(Method{{{.index = index, .metric = metric}}}, {.labels = labels}, options);
}

Evaluation evaluate_matrix(const fs::path& file, const LabelSource& labels,
                           const Options& options) {
  return evaluate(Method{{{.matrix = file}}}, {.labels = labels}, options);
}

Evaluation evaluate_reranked_matrix(const fs::path& file, const LabelSource& labels,
                                    const Options& options) {
  DistanceSource source{.matrix = file};
  source.metric.rerank = true;
  return evaluate(Method{{source}}, {.labels = labels}, options);
}

}  // namespace shapedex
