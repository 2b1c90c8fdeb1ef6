#include "host/eval/scorer.h"

#include <algorithm>
#include <cmath>

#include "host/eval/measures.h"
#include "kernels/backend.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

std::vector<std::vector<std::uint32_t>> members_of(const Labels& labels) {
  std::vector<std::vector<std::uint32_t>> members(labels.class_names.size());
  for (std::uint32_t model = 0; model < labels.classes.size(); ++model) {
    if (labels.classes[model] != kNoClass) members[labels.classes[model]].push_back(model);
  }
  return members;
}

// The ranks, from 1, of the query's classmates. Only they are sorted; the rest are counted.
std::vector<std::size_t> ranks_of(std::span<const std::uint32_t> members, std::size_t query,
                                  std::span<const float> distances) {
  std::vector<kernels::Hit> relevant;
  for (const std::uint32_t member : members) {
    if (member != query) relevant.push_back({distances[member], member});
  }
  std::sort(relevant.begin(), relevant.end());
  std::vector<std::size_t> ranks(relevant.size());
  for (std::uint32_t other = 0; other < distances.size(); ++other) {
    const kernels::Hit hit{distances[other], other};
    if (other == query || relevant.back() < hit) continue;
    ++ranks[std::lower_bound(relevant.begin(), relevant.end(), hit) - relevant.begin()];
  }
  for (std::size_t i = 1; i < ranks.size(); ++i) ranks[i] += ranks[i - 1];
  return ranks;
}

Scores scores_of(const std::vector<std::size_t>& ranks, std::size_t others) {
  const auto relevant = static_cast<double>(ranks.size());
  const auto hits_in_top = [&](std::size_t count) {
    return static_cast<double>(std::upper_bound(ranks.begin(), ranks.end(), count) - ranks.begin());
  };
  const auto gain = [](std::size_t rank) { return rank == 1 ? 1 : 1 / std::log2(rank); };
  const std::size_t page = std::min<std::size_t>(32, others);
  Scores scores{hits_in_top(1), hits_in_top(ranks.size()) / relevant,
                hits_in_top(2 * ranks.size()) / relevant,
                2 * hits_in_top(page) / (static_cast<double>(page) + relevant)};
  double ideal = 0;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    scores.dcg += gain(ranks[i]);
    ideal += gain(i + 1);
    scores.mean_average_precision += static_cast<double>(i + 1) / static_cast<double>(ranks[i]);
  }
  scores.dcg /= ideal;
  scores.mean_average_precision /= relevant;
  return scores;
}

PrecisionCurve curve_of(const std::vector<std::size_t>& ranks) {
  PrecisionCurve curve{};
  double best = 0;
  std::size_t hits = ranks.size();
  for (std::size_t level = curve.size(); level > 0; --level) {
    for (; hits * curve.size() >= level * ranks.size(); --hits)
      best = std::max(best, static_cast<double>(hits) / static_cast<double>(ranks[hits - 1]));
    curve[level - 1] = best;
  }
  return curve;
}

}  // namespace

QueryChoice choose_queries(const BenchmarkSets& sets, const Benchmark& benchmark) {
  if (benchmark.sample == 0) throw UsageError("a sample needs at least one query");
  if (benchmark.fold >= benchmark.folds)
    throw UsageError("a fold's number must be below the number of folds");
  // psbTable passes over classes of two, but a separate query needs only one relevant target.
  const std::size_t least_classmates = sets.is_one_set ? 2 : 1;
  const auto members = members_of(sets.targets.labels);
  QueryChoice choice{{}, {.unlabelled = sets.unlabelled}};
  std::vector<std::uint32_t> able;
  for (std::uint32_t query = 0; query < sets.queries.size(); ++query) {
    const std::int32_t own = sets.queries.labels.classes[query];
    const std::uint32_t self = sets.self_targets[query];
    const bool is_member = self != kNotATarget && sets.targets.labels.classes[self] == own;
    if (own == kNoClass) {
      ++choice.left_out.classless;
    } else if (members[own].size() < least_classmates + (is_member ? 1 : 0)) {
      ++choice.left_out.too_few_classmates;
    } else if (own % benchmark.folds != benchmark.fold) {
      ++choice.left_out.unsampled;
    } else {
      able.push_back(query);
    }
  }
  if (able.empty() && choice.left_out.unsampled > 0)
    throw DataError("there is nothing to score: no class in this fold has queries");
  if (able.empty()) {
    throw DataError(
        std::string("there is nothing to score: ") +
        (sets.is_one_set ? "no class has three or more models" : "no query's class has a target") +
        ". Classes come from a label file, a label pattern, or the first folder below each root");
  }
  const std::size_t count = std::min(benchmark.sample, able.size());
  for (std::size_t i = 0; i < count; ++i) choice.queries.push_back(able[i * able.size() / count]);
  choice.left_out.unsampled += able.size() - count;
  return choice;
}

Scorer::Scorer(const BenchmarkSets& sets, const QueryChoice& choice)
    : sets_(&sets),
      choice_(&choice),
      members_(members_of(sets.targets.labels)),
      scores_(choice.queries.size()),
      curves_(choice.queries.size()) {}

void Scorer::add(std::size_t chosen, std::span<const float> distances) {
  const std::uint32_t query = choice_->queries[chosen];
  const std::uint32_t self = sets_->self_targets[query];
  const std::vector<std::size_t> ranks =
      ranks_of(members_[sets_->queries.labels.classes[query]], self, distances);
  scores_[chosen] = scores_of(ranks, distances.size() - (self == kNotATarget ? 0 : 1));
  curves_[chosen] = curve_of(ranks);
}

Evaluation Scorer::evaluation() const {
  const Labels& labels = sets_->queries.labels;
  Evaluation result{
      .micro = {}, .macro = {}, .models = sets_->targets.size(), .left_out = choice_->left_out};
  std::vector<std::optional<std::uint32_t>> numbers(members_.size());
  for (std::size_t i = 0; i < scores_.size(); ++i) {
    const std::uint32_t query = choice_->queries[i];
    std::optional<std::uint32_t>& number = numbers[labels.classes[query]];
    if (!number) {
      number = result.per_class.size();
      result.per_class.push_back({labels.class_names[labels.classes[query]], 0, {}});
    }
    result.per_query.push_back({labels.models[query], *number, scores_[i]});
  }
  average_queries(result);
  for (std::size_t i = 0; i < curves_.size(); ++i) {
    const std::size_t in_class = result.per_class[result.per_query[i].class_number].queries;
    add_to(result.micro_precision, curves_[i], 1 / static_cast<double>(result.queries));
    add_to(result.macro_precision, curves_[i], 1 / static_cast<double>(in_class * result.classes));
  }
  return result;
}

}  // namespace shapedex
