// Averages, comparisons and intervals, all from the scores of single queries.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <unordered_map>

#include "host/eval/measures.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

// For each query of `a`, the same one in `b`, if they have the same ones in the same classes.
std::optional<std::vector<const QueryScores*>> partners_of(const Evaluation& a,
                                                           const Evaluation& b) {
  if (a.per_query.size() != b.per_query.size()) return std::nullopt;
  std::unordered_map<std::string_view, const QueryScores*> by_name;
  for (const QueryScores& query : b.per_query) by_name.emplace(query.name, &query);
  std::vector<const QueryScores*> partners;
  for (const QueryScores& query : a.per_query) {
    const auto found = by_name.find(query.name);
    if (found == by_name.end() ||
        b.per_class[found->second->class_number].name != a.per_class[query.class_number].name)
      return std::nullopt;
    partners.push_back(found->second);
  }
  return partners;
}

// The queries and classes of an evaluation, with scores of 0.
Evaluation blank_like(const Evaluation& other) {
  Evaluation blank{.micro = {},
                   .macro = {},
                   .models = other.models,
                   .per_class = other.per_class,
                   .per_query = other.per_query,
                   .left_out = other.left_out};
  for (QueryScores& query : blank.per_query) query.scores = {};
  return blank;
}

void add_evaluation(Evaluation& sum, const Evaluation& term, double factor) {
  const auto partners = partners_of(sum, term);
  if (!partners) throw UsageError("methods can be compared only on the same queries and classes");
  for (std::size_t i = 0; i < partners->size(); ++i)
    add_to(sum.per_query[i].scores, (*partners)[i]->scores, factor);
  add_to(sum.micro_precision, term.micro_precision, factor);
  add_to(sum.macro_precision, term.macro_precision, factor);
}

}  // namespace

void average_queries(Evaluation& evaluation) {
  for (ClassScores& one : evaluation.per_class) one = {std::move(one.name), 0, {}};
  Scores micro;
  for (const QueryScores& query : evaluation.per_query) {
    ClassScores& own = evaluation.per_class[query.class_number];
    ++own.queries;
    add_to(own.scores, query.scores);
  }
  Scores macro;
  for (ClassScores& one : evaluation.per_class) {
    add_to(micro, one.scores);
    one.scores = divided(one.scores, one.queries);
    add_to(macro, one.scores);
  }
  evaluation.queries = evaluation.per_query.size();
  evaluation.classes = evaluation.per_class.size();
  evaluation.micro = divided(micro, evaluation.queries);
  evaluation.macro = divided(macro, evaluation.classes);
}

std::string left_out_text(const LeftOut& left_out) {
  std::vector<std::string> parts;
  for (const auto& [count, cause] : {std::pair{left_out.unlabelled, "without a label"},
                                     {left_out.classless, "without a class"},
                                     {left_out.too_few_classmates, "with too few classmates"},
                                     {left_out.unsampled, "outside the sample"}}) {
    if (count > 0) parts.push_back(fmt::format("{} {}", count, cause));
  }
  return parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, ", "));
}

bool have_same_queries(const Evaluation& a, const Evaluation& b) {
  return &a == &b || partners_of(a, b).has_value();
}

std::vector<double> normalised_dcg(std::span<const Scores> methods) {
  std::vector<double> values;
  for (const Scores& method : methods) values.push_back(method.dcg);
  const double mean =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  for (double& value : values) value = value / mean - 1;
  return values;
}

Evaluation gain(const Evaluation& a, const Evaluation& b) {
  Evaluation difference = blank_like(a);
  add_evaluation(difference, b, 1);
  add_evaluation(difference, a, -1);
  average_queries(difference);
  return difference;
}

Evaluation mean_of(std::span<const Evaluation> trials) {
  if (trials.empty()) throw UsageError("a mean needs at least one trial");
  Evaluation mean = blank_like(trials[0]);
  for (const Evaluation& trial : trials)
    add_evaluation(mean, trial, 1 / static_cast<double>(trials.size()));
  average_queries(mean);
  return mean;
}

Interval bootstrap(const Evaluation& evaluation, bool macro, std::size_t resamples) {
  if (resamples < 40 || resamples > 1'000'000)
    throw UsageError("a bootstrap takes from 40 to 1000000 resamples");
  std::vector<Scores> units;
  if (macro) {
    for (const ClassScores& one : evaluation.per_class) units.push_back(one.scores);
  } else {
    for (const QueryScores& one : evaluation.per_query) units.push_back(one.scores);
  }
  if (units.empty()) throw UsageError("there are no scores to resample");

  std::mt19937_64 bits(1);  // Its output is standard, which a distribution's is not.
  std::vector<Scores> means(resamples);
  for (Scores& mean : means) {
    Scores sum;
    for (std::size_t i = 0; i < units.size(); ++i)
      add_to(sum, units[(bits() >> 32) * units.size() >> 32]);
    mean = divided(sum, units.size());
  }
  const std::size_t tail = resamples / 40;
  Interval interval;
  for (const Measure& measure : kMeasures) {
    std::ranges::sort(means, {}, measure.value);
    interval.low.*measure.value = means[tail].*measure.value;
    interval.high.*measure.value = means[resamples - 1 - tail].*measure.value;
  }
  return interval;
}

}  // namespace shapedex
