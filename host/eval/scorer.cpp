#include "host/eval/scorer.h"

#include <algorithm>
#include <cmath>

#include "host/eval/labels.h"
#include "kernels/backend.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

constexpr std::size_t kLeastClassSize = 3;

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

class Mean {
 public:
  void add(const Scores& scores) {
    for (const auto measure : kMeasures) sum_.*measure += scores.*measure;
    ++count_;
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] Scores value() const {
    Scores mean;
    for (const auto measure : kMeasures)
      mean.*measure = sum_.*measure / static_cast<double>(count_);
    return mean;
  }

 private:
  static constexpr double Scores::*kMeasures[] = {
      &Scores::nearest_neighbor, &Scores::first_tier, &Scores::second_tier,
      &Scores::e_measure,        &Scores::dcg,        &Scores::mean_average_precision};
  Scores sum_;
  std::size_t count_ = 0;
};

}  // namespace

Scorer::Scorer(std::vector<std::int32_t> classes)
    : classes_(std::move(classes)), scores_(classes_.size()) {
  for (std::uint32_t model = 0; model < classes_.size(); ++model) {
    if (classes_[model] == kNoClass) continue;
    members_.resize(std::max<std::size_t>(members_.size(), classes_[model] + 1));
    members_[classes_[model]].push_back(model);
  }
  if (std::none_of(members_.begin(), members_.end(),
                   [](const auto& members) { return members.size() >= kLeastClassSize; })) {
    throw DataError(
        "there is nothing to score: no class has three or more models. Classes come from a label "
        "file, a label pattern, or the first folder below each root");
  }
}

bool Scorer::is_query(std::size_t model) const {
  return classes_[model] != kNoClass && members_[classes_[model]].size() >= kLeastClassSize;
}

void Scorer::add(std::size_t model, std::span<const float> distances) {
  if (is_query(model))
    scores_[model] =
        scores_of(ranks_of(members_[classes_[model]], model, distances), distances.size() - 1);
}

Evaluation Scorer::evaluation() const {
  Mean micro;
  Mean macro;
  for (const auto& members : members_) {
    if (members.size() < kLeastClassSize) continue;
    Mean of_class;
    for (const std::uint32_t model : members) {
      micro.add(scores_[model]);
      of_class.add(scores_[model]);
    }
    macro.add(of_class.value());
  }
  return {micro.value(), macro.value(), classes_.size(), micro.count(), macro.count()};
}

}  // namespace shapedex
