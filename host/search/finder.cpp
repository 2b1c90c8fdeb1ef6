#include "host/search/finder.h"

#include <fmt/core.h>

#include "host/schedule/workers.h"
#include "kernels/cpu/cpu.h"

namespace shapedex {
namespace {

using kernels::Hit;

std::size_t candidates_for(std::size_t k) { return 96 + 3 * k; }

struct Band {
  std::vector<std::vector<Hit>> hits;
  SearchSummary summary;
};

void add_to(SearchSummary& total, const SearchSummary& part) {
  total.pairs += part.pairs;
  total.refined += part.refined;
}

}  // namespace

Finder::Finder(const Encoder& encoder, const Metric& metric, ModelList columns, bool approximate,
               Job& job)
    : encoder_(&encoder),
      terms_(encoder, metric),
      columns_(columns),
      job_(&job),
      cpu_(kernels::cpu::make_backend()),
      pages_(job) {
  if (approximate) keys_ = std::make_unique<KeyIndex>(InvariantKey(encoder, metric), columns, job);
}

void Finder::find(ModelList rows, std::size_t k, float radius, const HitSink& sink) {
  k = std::clamp<std::size_t>(columns_.size(), 1, k);
  const bool is_by_keys = keys_ && candidates_for(k) < columns_.size();
  add_to(summary_,
         is_by_keys ? find_by_keys(rows, k, radius, sink) : find_exactly(rows, k, radius, sink));
}

SearchSummary Finder::find_exactly(ModelList rows, std::size_t k, float radius,
                                   const HitSink& sink) {
  const Comparison comparison(*encoder_, terms_.metric(), rows, columns_, kPrunedWorkShare, *job_);
  // A quarter of the memory for hits, which are held about four times over, and the rest for a
  // tile.
  const std::uint64_t memory = comparison.tile_memory();
  const std::size_t band_rows = std::clamp<std::size_t>(
      memory / 4 / (4 * k * sizeof(Hit) + comparison.model_bytes()), 1,
      std::clamp<std::size_t>(comparison.rows(), 1, comparison.appetite().search_rows));
  constexpr std::size_t kMostPairs = std::size_t{1} << 28;
  const std::size_t tile_columns = std::clamp<std::size_t>(
      memory / 4 * 3 / (band_rows * sizeof(float) + comparison.model_bytes()), 1,
      kMostPairs / band_rows);
  const std::vector<Range> tiles = pieces({0, comparison.columns()}, tile_columns);

  SearchSummary summary;
  std::atomic<std::uint64_t> pairs_done = 0;
  for (const Range round :
       pieces({0, comparison.rows()}, band_rows * comparison.appetite().calls)) {
    const std::vector<Range> ranges = pieces(round, band_rows);
    std::vector<Band> bands(ranges.size());
    comparison.overlap(bands.size(), [&](std::size_t b) {
      bands[b].hits.resize(ranges[b].size());
      // Names that sort together are often alike, and good early hits prune the other tiles.
      const std::size_t first = comparison.is_symmetric() ? ranges[b].begin / tile_columns : 0;
      for (std::size_t i = 0; i < tiles.size(); ++i) {
        const Range columns = tiles[(first + i) % tiles.size()];
        comparison.add_nearest(ranges[b], columns, k, radius, bands[b].hits, bands[b].summary);
        job_->report({"pairs", pairs_done += ranges[b].size() * columns.size(),
                      comparison.rows() * comparison.columns()});
      }
    });
    std::size_t row = round.begin;
    for (const Band& band : bands) {
      add_to(summary, band.summary);
      for (const auto& hits : band.hits) sink(row++, hits);
    }
  }
  return summary;
}

SearchSummary Finder::find_by_keys(ModelList rows, std::size_t k, float radius,
                                   const HitSink& sink) {
  const std::size_t band_rows =
      std::clamp<std::size_t>(job_->memory() / 16 / (k * sizeof(Hit)), 1, 4096);
  std::atomic<std::uint64_t> refined = 0;
  for (const Range band : pieces({0, rows.size()}, band_rows)) {
    std::vector<std::vector<Hit>> hits(band.size());
    share_out(band.size(), job_->threads(), [&](std::size_t i) {
      const std::size_t row = band.begin + i;
      std::vector<std::uint32_t> columns = keys_->candidates(rows, row, candidates_for(k));
      std::sort(columns.begin(), columns.end());  // So that ties rank by name.
      kernels::SearchResult found = nearest_of(part_of(rows, {row, row + 1}), columns, k, radius);
      hits[i] = std::move(found.hits[0]);
      refined += found.refined;
      job_->report({"models", row, rows.size()});
    });
    for (std::size_t i = 0; i < band.size(); ++i) sink(band.begin + i, hits[i]);
  }
  return {rows.size() * columns_.size(), refined};
}

kernels::SearchResult Finder::nearest_of(ModelList row, std::span<const std::uint32_t> columns,
                                         std::size_t k, float radius) {
  const std::vector<Slot> slots = slots_at(columns_, columns);
  const ModelList chosen{columns_.segments, slots};
  kernels::SearchResult found =
      cpu_->nearest({Operands(terms_.exact(), terms_.metric(), row, chosen).channels,
                     Operands(terms_.bounds(), terms_.metric(), row, chosen).channels,
                     k,
                     {&radius, 1}});
  for (Hit& hit : found.hits[0]) hit.column = columns[hit.column];
  pages_.after_reading({row, columns_}, columns.size());
  return found;
}

std::vector<float> Finder::distances(ModelList rows, std::size_t row,
                                     std::span<const std::uint32_t> columns) {
  std::vector<float> values(columns.size());
  if (columns.empty()) return values;
  const std::vector<Slot> slots = slots_at(columns_, columns);
  cpu_->distances(Operands(terms_.exact(), terms_.metric(), part_of(rows, {row, row + 1}),
                           {columns_.segments, slots})
                      .channels,
                  values);
  pages_.after_reading({rows, columns_}, columns.size());
  return values;
}

void Finder::note_recall(ModelList rows, std::size_t k, float radius, bool skip_first) {
  if (!keys_ || rows.size() == 0 || candidates_for(std::min(k, columns_.size())) >= columns_.size())
    return;
  // Enough for about two digits, at a cost that grows only with the columns.
  const std::vector<Slot> slots = spread_slots(rows, 128);
  const std::size_t samples = slots.size();
  const ModelList sample{rows.segments, slots};

  std::vector<float> limits(samples, -1);
  std::size_t wanted = 0;
  find_exactly(sample, k, radius, [&](std::size_t row, std::span<const Hit> hits) {
    if (hits.size() <= (skip_first ? 1 : 0)) return;
    limits[row] = hits.back().distance;
    wanted += hits.size() - (skip_first ? 1 : 0);
  });
  std::size_t found = 0;
  find_by_keys(sample, k, radius, [&](std::size_t row, std::span<const Hit> hits) {
    for (std::size_t i = skip_first ? 1 : 0; i < hits.size(); ++i)
      found += hits[i].distance <= limits[row] ? 1 : 0;
  });
  if (wanted == 0) return;
  job_->note(fmt::format("recall: {:.3f}, against exact search for {} of the queries",
                         static_cast<double>(found) / static_cast<double>(wanted), samples));
}

}  // namespace shapedex
