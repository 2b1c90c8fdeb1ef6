#include "host/eval/fusion.h"

#include <cmath>

#include "host/runtime/workers.h"

namespace shapedex {
namespace {

// Ranks ignore a shift, so the spread of a source's distances decides its influence. The
// quartiles also ignore the huge values that stand for "unrelated" in some matrices.
double interquartile_range(RowSource& source, std::size_t rows) {
  constexpr std::size_t kRows = 32;
  constexpr std::size_t kColumns = 4096;
  std::vector<float> sample;
  for (std::size_t i = 0, count = std::min(rows, kRows); i < count; ++i) {
    const std::size_t row = i * rows / count;
    source.load({row, row + 1});
    const std::vector<float> values = source.row(row);
    for (std::size_t column = 0; column < values.size(); column += 1 + values.size() / kColumns) {
      if (std::isfinite(values[column])) sample.push_back(values[column]);
    }
  }
  if (sample.empty()) return 1;
  std::ranges::sort(sample);
  const double range = double{sample[sample.size() * 3 / 4]} - sample[sample.size() / 4];
  const double whole = double{sample.back()} - sample.front();
  return range > 0 ? range : whole > 0 ? whole : 1;
}

void add_scaled(std::vector<float>& sum, std::span<const float> values, double factor) {
  for (std::size_t i = 0; i < sum.size(); ++i) {
    sum[i] += static_cast<float>(factor * values[i]);
    if (std::isnan(sum[i])) sum[i] = std::numeric_limits<float>::infinity();
  }
}

}  // namespace

BenchmarkSets benchmark_sets_of(const Method& method, const Benchmark& benchmark) {
  const auto& sources = method.sources;
  if (!std::ranges::all_of(sources, [](const auto& one) { return std::isfinite(one.weight); }))
    throw UsageError("a weight must be a finite number");
  if (std::ranges::all_of(sources, [](const auto& one) { return one.weight == 0; }))
    throw UsageError("a method needs a source of distances whose weight is not 0");
  return {SourceNames::of(sources[0], benchmark), benchmark};
}

Fusion::Fusion(const Method& method, const Benchmark& benchmark, const BenchmarkSets& sets,
               std::span<const std::uint32_t> queries, Call& call)
    : rows_(queries.size()), columns_(sets.targets.size()), call_(&call) {
  for (const DistanceSource& source : method.sources) {
    if (source.weight == 0) continue;
    const SourceNames names = SourceNames::of(source, benchmark);
    const bool is_first = &source == method.sources.data();
    const auto places_of = [&](const LabelledSet& set, const Names& own) {
      try {
        return is_first ? set.first_places : set.places_in(own);
      } catch (const DataError& error) {
        throw DataError((source.index ? "a fused index" : source.matrix.string()) +
                        " lacks the models of " + error.what());
      }
    };
    Placement placement{{}, places_of(sets.targets, names.columns), {}};
    const std::vector<std::uint32_t> row_places = places_of(sets.queries, names.rows);
    for (const std::uint32_t query : queries) {
      placement.rows.push_back(row_places[query]);
      placement.self_columns.push_back(sets.self_targets[query]);
    }
    terms_.push_back({source.index
                          ? open_index_rows(source, std::move(placement), call)
                          : open_matrix_rows(source, names, sets, std::move(placement), call),
                      holds_similarities(source) ? std::abs(source.weight) : source.weight,
                      source.metric.rerank});
  }
  if (!method.equalise || terms_.size() == 1) return;
  for (Term& term : terms_) term.factor /= interquartile_range(*term.source, rows_);
}

bool Fusion::reranks() const { return std::ranges::any_of(terms_, &Term::reranks); }

void Fusion::visit_rows(const Visit& visit) {
  const std::uint64_t row_bytes =
      terms_.size() * (columns_ * sizeof(float) + NeighborGraph::kDiffusionBytes);
  std::size_t band_rows = std::max<std::size_t>(call_->memory() / 3 / row_bytes, 1);
  for (const Term& term : terms_) band_rows = std::min(band_rows, term.source->band_rows());
  for (const Range band : pieces({0, rows_}, band_rows)) {
    for (Term& term : terms_) {
      term.source->load(band);
      if (term.reranks) term.diffusions = term.source->diffuse(band);
    }
    share_out(band.size(), call_->threads(),
              [&](std::size_t i) { fuse(band.begin + i, i, visit); });
  }
}

void Fusion::fuse(std::size_t row, std::size_t in_band, const Visit& visit) const {
  std::vector<float> plain(columns_);
  std::vector<float> reranked(reranks() ? columns_ : 0);
  for (const Term& term : terms_) {
    std::vector<float> values = term.source->row(row);
    add_scaled(plain, values, term.factor);
    if (term.reranks) term.source->graph().apply(term.diffusions[in_band], {0, columns_}, values);
    add_scaled(reranked, values, term.factor);
  }
  visit(row, plain, reranks() ? reranked : plain);
}

}  // namespace shapedex
