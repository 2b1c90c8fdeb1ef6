#include "host/search/finder.h"

#include <fmt/core.h>

#include "host/runtime/workers.h"
#include "host/search/shortlist.h"
#include "host/search/tile_tasks.h"
#include "kernels/cpu/cpu.h"

namespace shapedex {
namespace {

using kernels::Hit;

std::size_t candidates_for(std::size_t k) { return 64 + 3 * k; }

struct Band {
  std::vector<std::vector<Hit>> hits;
  SearchSummary summary;
};

void add_to(SearchSummary& total, const SearchSummary& part) {
  total.pairs += part.pairs;
  total.refined += part.refined;
}

bool suits_cluster(const Metric& metric, ModelList queries, ModelList columns, bool approximate) {
  // This searches many times over, and workers would build their graphs for each.
  if (approximate && metric.rerank && !is_same_list(queries, columns)) return false;
  return columns.size() > 0 && is_on_disk(queries) && is_on_disk(columns);
}

}  // namespace

Finder::Finder(const Encoder& encoder, const Metric& metric, ModelList queries, ModelList columns,
               bool approximate, Call& call)
    : encoder_(&encoder),
      terms_(encoder, metric),
      columns_(columns),
      call_(&call),
      approximate_(approximate),
      is_on_cluster_(call.cluster() != nullptr &&
                     suits_cluster(metric, queries, columns, approximate)),
      cpu_(kernels::cpu::make_backend()),
      pages_(encoder,
             is_same_list(queries, columns) ? std::vector{columns} : std::vector{queries, columns},
             call) {
  if (is_on_cluster_) return;
  if (metric.shortlist) {
    shortlister_ = std::make_unique<Finder>(encoder, shortlisting_metric(encoder.recipe(), metric),
                                            queries, columns, approximate, call);
  } else if (approximate) {
    if (chosen_channels(encoder.recipe(), metric).empty())
      throw UsageError("approximate search needs a channel to make its keys from");
    keys_ = std::make_unique<KeyIndex>(InvariantKey(encoder, metric), columns, pages_, call);
  }
}

void Finder::find(ModelList rows, std::size_t k, float radius, const HitSink& sink) {
  k = std::clamp<std::size_t>(columns_.size(), 1, k);
  if (is_on_cluster_) {
    const ModelPairs pairs{*encoder_, terms_.metric(), rows, columns_};
    return add_to(summary_, find_on_cluster(pairs, k, radius, approximate_, sink, *call_));
  }
  if (shortlister_) return add_to(summary_, find_by_shortlist(rows, k, radius, sink));
  const bool is_by_keys = keys_ && candidates_for(k) < columns_.size();
  add_to(summary_,
         is_by_keys ? find_by_keys(rows, k, radius, sink) : find_exactly(rows, k, radius, sink));
}

SearchSummary Finder::find_exactly(ModelList rows, std::size_t k, float radius,
                                   const HitSink& sink) {
  pages_.make_room();
  const Comparison comparison(*encoder_, terms_.metric(), rows, columns_, kPrunedWorkShare, *call_);
  // A quarter of the memory for hits, which are held about four times over, and the rest for a
  // tile.
  const std::uint64_t memory = comparison.tile_memory();
  // A square tile matches each pair once instead of twice. One of this size takes 256 MB.
  constexpr std::size_t kLargestSquare = 8192;
  const bool is_one_square =
      terms_.contexts() && comparison.is_symmetric() && comparison.rows() <= kLargestSquare;
  const std::size_t band_rows = std::clamp<std::size_t>(
      memory / 4 / (4 * k * sizeof(Hit) + comparison.model_bytes()), 1,
      std::clamp<std::size_t>(
          comparison.rows(), 1,
          is_one_square ? kLargestSquare : comparison.batch_hints().search_rows));
  constexpr std::size_t kMostPairs = std::size_t{1} << 28;
  const std::size_t tile_columns = std::clamp<std::size_t>(
      memory / 4 * 3 / (band_rows * sizeof(float) + comparison.model_bytes()), 1,
      kMostPairs / band_rows);
  const std::vector<Range> tiles = pieces({0, comparison.columns()}, tile_columns);

  SearchSummary summary;
  std::atomic<std::uint64_t> pairs_done = 0;
  for (const Range round :
       pieces({0, comparison.rows()}, band_rows * comparison.batch_hints().calls)) {
    const std::vector<Range> ranges = pieces(round, band_rows);
    std::vector<Band> bands(ranges.size());
    comparison.overlap(bands.size(), [&](std::size_t b) {
      bands[b].hits.resize(ranges[b].size());
      // Names that sort together are often alike, and good early hits prune the other tiles.
      const std::size_t first = comparison.is_symmetric() ? ranges[b].begin / tile_columns : 0;
      for (std::size_t i = 0; i < tiles.size(); ++i) {
        const Range columns = tiles[(first + i) % tiles.size()];
        comparison.add_nearest(ranges[b], columns, k, radius, bands[b].hits, bands[b].summary);
        call_->report({"pairs", pairs_done += ranges[b].size() * columns.size(),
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
      std::clamp<std::size_t>(call_->memory() / 16 / (k * sizeof(Hit)), 1, 4096);
  std::atomic<std::uint64_t> refined = 0;
  for (const Range band : pieces({0, rows.size()}, band_rows)) {
    std::vector<std::vector<Hit>> hits(band.size());
    share_out(band.size(), call_->threads(), [&](std::size_t i) {
      const std::size_t row = band.begin + i;
      kernels::SearchResult found = nearest_by_keys(part_of(rows, {row, row + 1}), k, radius);
      hits[i] = std::move(found.hits[0]);
      refined += found.refined;
      call_->report({"models", row, rows.size()});
    });
    for (std::size_t i = 0; i < band.size(); ++i) sink(band.begin + i, hits[i]);
  }
  return {rows.size() * columns_.size(), refined};
}

SearchSummary Finder::find_by_shortlist(ModelList rows, std::size_t k, float radius,
                                        const HitSink& sink) {
  const ContextTerm& term = *terms_.contexts();
  const std::size_t size = shortlist_size(*terms_.metric().shortlist, rows, columns_);
  SearchSummary summary{rows.size() * columns_.size(), 0};
  ContextTerm::Batch batch(term, call_->backend(0), rows, columns_, [&](std::size_t pairs) {
    pages_.after_reading(pairs);
    call_->report({"matches", summary.refined += pairs, rows.size() * size});
  });
  std::vector<std::vector<Hit>> waiting;  // Rows whose last pairs may still be in the batch.
  shortlister_->find(rows, size, kAnyDistance, [&](std::size_t row, std::span<const Hit> listed) {
    std::vector<std::uint32_t> columns;
    for (const Hit& hit : listed) columns.push_back(hit.column);
    const std::vector<float> others = channel_distances(part_of(rows, {row, row + 1}), columns);
    std::vector<Hit>& hits = waiting.emplace_back(listed.size());
    for (std::size_t i = 0; i < hits.size(); ++i) {
      hits[i] = {others[i], columns[i]};
      batch.add(row, columns[i], hits[i].distance);
    }
    if ((waiting.size() + 1) * size <= term.batch_pairs() && row + 1 < rows.size()) return;
    batch.finish();
    for (std::size_t i = 0; i < waiting.size(); ++i) {
      std::erase_if(waiting[i], [&](const Hit& hit) { return hit.distance > radius; });
      kernels::keep_nearest(waiting[i], k);
      sink(row + 1 - waiting.size() + i, waiting[i]);
    }
    waiting.clear();
  });
  return summary;
}

// Where the key ranks well, the hits come early among the candidates. Where some come late, more
// are likely to lie beyond, and the search widens.
kernels::SearchResult Finder::nearest_by_keys(ModelList row, std::size_t k, float radius) {
  constexpr int kMostRounds = 3;
  constexpr std::size_t kWidening = 3;
  kernels::SearchResult all{{{}}};
  const std::vector<Hit>& hits = all.hits[0];
  const KeyIndex::Point point = keys_->point_of(row, 0);
  std::vector<std::uint32_t> tried;
  std::size_t count = candidates_for(k);
  for (int round = 0; round < kMostRounds; ++round, count *= kWidening) {
    const std::vector<std::uint32_t> by_key = keys_->candidates(point, count);
    std::vector<std::uint32_t> fresh = by_key;
    std::sort(fresh.begin(), fresh.end());  // So that ties rank by name.
    std::erase_if(fresh, [&](std::uint32_t column) {
      return std::binary_search(tried.begin(), tried.end(), column);
    });
    if (fresh.empty()) break;
    for (const Range some : pieces({0, fresh.size()}, pages_.stride()))
      add_nearest(row, std::span(fresh).subspan(some.begin, some.size()), k, radius, all);

    const auto late_part = std::span(by_key).last(by_key.size() * 2 / 3);
    const auto late = std::count_if(hits.begin(), hits.end(), [&](const Hit& hit) {
      return std::find(late_part.begin(), late_part.end(), hit.column) != late_part.end();
    });
    if (static_cast<std::size_t>(late) <= k / 16) break;
    const auto middle = tried.insert(tried.end(), fresh.begin(), fresh.end());
    std::inplace_merge(tried.begin(), middle, tried.end());
  }
  return all;
}

void Finder::add_nearest(ModelList row, std::span<const std::uint32_t> columns, std::size_t k,
                         float radius, kernels::SearchResult& so_far) {
  std::vector<Hit>& hits = so_far.hits[0];
  const float limit = hits.size() == k ? hits.back().distance : radius;
  const std::vector<Slot> slots = slots_at(columns_, columns);
  const ModelList chosen{columns_.segments, slots};
  const kernels::SearchResult found =
      terms_.contexts() ? nearest_in(distances(row, 0, columns), k, {&limit, 1})
                        : nearest_by_channels(*cpu_, terms_, row, chosen, k, {&limit, 1});
  pages_.after_reading(columns.size());
  for (const auto [distance, place] : found.hits[0]) hits.push_back({distance, columns[place]});
  kernels::keep_nearest(hits, k);
  so_far.refined += found.refined;
}

std::vector<float> Finder::distances(ModelList rows, std::size_t row,
                                     std::span<const std::uint32_t> columns) {
  std::vector<float> values = channel_distances(part_of(rows, {row, row + 1}), columns);
  if (!terms_.contexts()) return values;
  ContextTerm::Batch batch(*terms_.contexts(), *cpu_, rows, columns_,
                           [&](std::size_t pairs) { pages_.after_reading(pairs); });
  for (std::size_t i = 0; i < columns.size(); ++i) batch.add(row, columns[i], values[i]);
  batch.finish();
  return values;
}

std::vector<float> Finder::channel_distances(ModelList row,
                                             std::span<const std::uint32_t> columns) {
  std::vector<float> values(columns.size());
  if (terms_.exact().empty()) return values;
  const std::vector<Slot> slots = slots_at(columns_, columns);
  for (const Range some : pieces({0, columns.size()}, pages_.stride())) {
    const Operands operands(terms_.exact(), terms_.metric(), row,
                            part_of({columns_.segments, slots}, some));
    cpu_->distances(operands.channels, std::span(values).subspan(some.begin, some.size()));
    pages_.after_reading(some.size());
  }
  row.require_readable();
  columns_.require_readable();
  return values;
}

void Finder::note_recall(ModelList rows, std::size_t k, float radius, bool skip_first) {
  if (is_on_cluster_ && approximate_) {
    const ModelPairs pairs{*encoder_, terms_.metric(), rows, columns_};
    return note_recall_on_cluster(pairs, k, radius, skip_first, *call_);
  }
  if (shortlister_) {
    const std::size_t size = shortlist_size(*terms_.metric().shortlist, rows, columns_);
    return shortlister_->note_recall(rows, size, kAnyDistance, skip_first);
  }
  if (!keys_ || rows.size() == 0 || candidates_for(std::min(k, columns_.size())) >= columns_.size())
    return;
  // Enough for about two digits, at a cost that grows only with the columns.
  const std::vector<Slot> slots = spread_slots(rows, 128);
  const std::size_t samples = slots.size();
  const ModelList sample{rows.segments, slots};

  std::vector<std::vector<Hit>> approximate;
  find_by_keys(sample, k, radius, [&](std::size_t, std::span<const Hit> hits) {
    approximate.emplace_back(hits.begin(), hits.end());
  });
  keys_.reset();  // Exact search needs their memory.
  const std::size_t first = skip_first ? 1 : 0;
  std::size_t wanted = 0;
  std::size_t found = 0;
  find_exactly(sample, k, radius, [&](std::size_t row, std::span<const Hit> hits) {
    if (hits.size() <= first) return;
    wanted += hits.size() - first;
    for (std::size_t i = first; i < approximate[row].size(); ++i)
      found += approximate[row][i].distance <= hits.back().distance ? 1 : 0;
  });
  if (wanted == 0) return;
  call_->note(
      fmt::format("recall of the top {}: {:.3f}, against exact search for {} of the queries",
                  k - first, static_cast<double>(found) / static_cast<double>(wanted), samples));
}

}  // namespace shapedex
