#include "host/search/context_term.h"

#include <tbb/parallel_for.h>

#include <unordered_map>

#include "host/descriptor/context_settings.h"
#include "shapedex/error.h"

namespace shapedex {

namespace contexts = kernels::contexts;

bool ContextTerm::is_in(const Recipe& recipe, const Metric& metric) {
  if (recipe.contexts &&
      (metric.channels.empty() || std::ranges::count(metric.channels, kContextsName) > 0)) {
    return true;
  }
  if (!metric.matching && !metric.shortlist) return false;
  throw UsageError(recipe.contexts
                       ? "a matching or a shortlist needs 'contexts' among the chosen channels"
                       : "a matching or a shortlist needs an index with shape contexts, such as "
                         "the preset 'shape-context' makes");
}

ContextTerm::ContextTerm(const Encoder& encoder, const Metric& metric) : encoder_(&encoder) {
  ShapeContexts settings = *encoder.recipe().contexts;
  settings.matching = metric.matching.value_or(settings.matching);
  matcher_ = matcher_of(settings);
  rules_ = pairing_rules_of(settings, metric.invariant, metric.distinguish_mirrors);
  weight_ = static_cast<float>(settings.weight);
  is_symmetric_ = shapedex::is_symmetric(settings);

  constexpr double kSecondsPerCost = 5e-9;
  pair_seconds_ = kSecondsPerCost * matcher_.rows_used(settings.samples) * settings.samples;
  // At about 100 bytes a pair, which even the least memory has room for.
  constexpr double kMostPairs = 1 << 14;
  batch_pairs_ = static_cast<std::size_t>(std::min(1 / pair_seconds_, kMostPairs));
}

ContextTerm::Batch::Batch(const ContextTerm& term, kernels::Backend& backend, ModelList rows,
                          ModelList columns, Matched matched)
    : term_(&term),
      backend_(&backend),
      rows_(rows),
      columns_(columns),
      matched_(std::move(matched)) {}

void ContextTerm::Batch::add(std::uint32_t row, std::uint32_t column, float& distance) {
  wanted_.push_back({row, column, &distance});
  if (wanted_.size() >= term_->batch_pairs_) finish();
}

void ContextTerm::Batch::finish() {
  if (wanted_.empty()) return;
  const Encoder& encoder = *term_->encoder_;
  std::vector<contexts::Cloud> clouds;
  const auto enter = [&](const ModelList& models, std::uint32_t model) {
    const auto view =
        encoder.contexts().view_of(models.field(encoder.contexts_field(), model), clouds.size());
    clouds.push_back(view.cloud);
    return view;
  };
  struct Run {
    contexts::ModelView row;
    Range pairs;
  };
  std::vector<Run> runs;
  std::unordered_map<std::uint32_t, contexts::ModelView> columns;
  for (std::size_t i = 0; i < wanted_.size(); ++i) {
    const auto [row, column, distance] = wanted_[i];
    if (i == 0 || row != wanted_[i - 1].row) runs.push_back({enter(rows_, row), {i, i}});
    ++runs.back().pairs.end;
    if (!columns.contains(column)) columns.emplace(column, enter(columns_, column));
  }

  std::vector<contexts::Pair> pairs(wanted_.size());
  tbb::parallel_for(std::size_t{0}, runs.size(), [&](std::size_t run) {
    const contexts::Pairing pairing(term_->rules_, runs[run].row);
    tbb::parallel_for(runs[run].pairs.begin, runs[run].pairs.end, [&](std::size_t i) {
      pairs[i] = pairing.with(columns.at(wanted_[i].column));
    });
  });
  const std::vector<float> costs = backend_->contexts().distances(term_->matcher_, {clouds, pairs});
  rows_.require_readable();
  columns_.require_readable();
  for (std::size_t i = 0; i < costs.size(); ++i) *wanted_[i].distance += term_->weight_ * costs[i];
  wanted_.clear();
  matched_(costs.size());
}

void ContextTerm::add_to(std::span<float> tile, kernels::Backend& backend, ModelList rows,
                         ModelList columns, const Matched& matched) const {
  const bool lower_half = is_symmetric_ && is_same_list(rows, columns);
  const std::size_t width = columns.size();
  Batch batch(*this, backend, rows, columns,
              [&](std::size_t pairs) { matched(lower_half ? 2 * pairs : pairs); });
  // In strips, so that a batch uses each model's histograms many times.
  constexpr std::size_t kStripColumns = 256;
  for (const Range strip : pieces({0, width}, kStripColumns)) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::size_t end = lower_half ? std::min(strip.end, row + 1) : strip.end;
      for (std::size_t column = strip.begin; column < end; ++column)
        batch.add(row, column, tile[row * width + column]);
    }
  }
  batch.finish();
  for (std::size_t row = 0; row < rows.size() && lower_half; ++row) {
    for (std::size_t column = 0; column < row; ++column)
      tile[column * width + row] = tile[row * width + column];
  }
}

}  // namespace shapedex
