#include "host/search/finder.h"

#include <fmt/core.h>

#include "host/runtime/workers.h"
#include "host/search/shortlist.h"
#include "host/search/tile_tasks.h"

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

}  // namespace

Finder::Finder(Columns columns, bool approximate)
    : columns_(std::move(columns)), approximate_(approximate) {
  if (columns_.metric().shortlist) {
    shortlister_ = std::make_unique<Finder>(shortlisting_columns(columns_), approximate);
    shortlister_->is_shortlister_ = true;
  } else if (approximate && !InvariantKey(*columns_.encoder, columns_.metric()).has_channels()) {
    throw UsageError("approximate search needs a channel to make its keys from");
  }
}

bool Finder::goes_to_workers(const ModelList& rows, const Call& call) const {
  return call.runner() != nullptr && columns_.size() > 0 && is_on_disk(rows) &&
         is_on_disk(columns_.models);
}

bool Finder::goes_by_keys(std::size_t k) const {
  return approximate_ && candidates_for(std::min(k, columns_.size())) < columns_.size();
}

const KeyIndex& Finder::keys(Call& call) const {
  return keys_.get(call, [&] {
    return KeyIndex(InvariantKey(*columns_.encoder, columns_.metric()), columns_.models,
                    *columns_.pages, call);
  });
}

void Finder::find(ModelList rows, std::size_t k, float radius, const HitSink& sink,
                  Call& call) const {
  k = std::clamp<std::size_t>(columns_.size(), 1, k);
  const SearchSummary found =
      goes_to_workers(rows, call)
          ? find_on_workers(rows, columns_, {k, radius, approximate_}, sink, call)
      : shortlister_    ? find_by_shortlist(rows, k, radius, sink, call)
      : goes_by_keys(k) ? find_by_keys(rows, k, radius, sink, call)
                        : find_exactly(rows, k, radius, sink, call);
  // The search that makes a shortlist is not one of the distances that were asked for.
  if (!is_shortlister_) add_to(call.searched, found);
}

SearchSummary Finder::find_exactly(ModelList rows, std::size_t k, float radius, const HitSink& sink,
                                   Call& call) const {
  columns_.pages->before_tiles(call);
  const Comparison comparison(rows, columns_, kPrunedWorkShare, call);
  const bool has_room_for_all =
      columns_.pages->fits() && rows.size() * (3 * k * sizeof(Hit) + 64) <= call.memory() / 2;
  if (const auto all = comparison.is_symmetric() && has_room_for_all
                           ? comparison.all_nearest(k, radius)
                           : std::nullopt) {
    for (std::size_t row = 0; row < rows.size(); ++row) sink(row, all->hits[row]);
    return {rows.size() * rows.size(), all->refined};
  }
  // A quarter of the memory for hits, which are held about four times over, and the rest for a
  // tile.
  const std::uint64_t memory = comparison.tile_memory();
  // A square tile matches each pair once instead of twice. One of this size takes 256 MB.
  constexpr std::size_t kLargestSquare = 8192;
  const bool is_one_square = columns_.distance->ceiling() > 0 && comparison.is_symmetric() &&
                             rows.size() <= kLargestSquare;
  const std::size_t band_rows = std::clamp<std::size_t>(
      memory / 4 / (4 * k * sizeof(Hit) + comparison.model_bytes()), 1,
      std::clamp<std::size_t>(rows.size(), 1,
                              is_one_square ? kLargestSquare : comparison.hints().search_rows));
  constexpr std::size_t kMostPairs = std::size_t{1} << 28;
  const std::size_t tile_columns = std::clamp<std::size_t>(
      memory / 4 * 3 / (band_rows * columns_.distance->pair_bytes() + comparison.model_bytes()), 1,
      kMostPairs / band_rows);
  const std::vector<Range> tiles = pieces({0, columns_.size()}, tile_columns);

  SearchSummary summary;
  std::atomic<std::uint64_t> pairs_done = 0;
  for (const Range round : pieces({0, rows.size()}, band_rows * comparison.hints().calls)) {
    const std::vector<Range> ranges = pieces(round, band_rows);
    std::vector<Band> bands(ranges.size());
    comparison.overlap(bands.size(), [&](std::size_t b) {
      bands[b].hits.resize(ranges[b].size());
      // Names that sort together are often alike, and good early hits prune the other tiles.
      const std::size_t first = comparison.is_symmetric() ? ranges[b].begin / tile_columns : 0;
      for (std::size_t i = 0; i < tiles.size(); ++i) {
        const Range columns = tiles[(first + i) % tiles.size()];
        comparison.add_nearest(ranges[b], columns, k, radius, bands[b].hits, bands[b].summary);
        call.report({"pairs", pairs_done += ranges[b].size() * columns.size(),
                     rows.size() * columns_.size()});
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

SearchSummary Finder::find_by_keys(ModelList rows, std::size_t k, float radius, const HitSink& sink,
                                   Call& call) const {
  keys(call);  // With all threads, before they each have a row.
  const std::size_t band_rows = std::clamp<std::size_t>(
      call.memory() / 16 / (k * sizeof(Hit) + columns_.encoder->record_bytes()), 1, 4096);
  std::atomic<std::uint64_t> refined = 0;
  for (const Range band : pieces({0, rows.size()}, band_rows)) {
    std::vector<std::vector<Hit>> hits(band.size());
    share_out(band.size(), call.threads(), [&](std::size_t i) {
      const std::size_t row = band.begin + i;
      kernels::SearchResult found = nearest_by_keys(part_of(rows, {row, row + 1}), k, radius, call);
      hits[i] = std::move(found.hits[0]);
      refined += found.refined;
      call.report({"models", row, rows.size()});
    });
    for (std::size_t i = 0; i < band.size(); ++i) sink(band.begin + i, hits[i]);
    columns_.pages->after_band(rows);
  }
  return {rows.size() * columns_.size(), refined};
}

SearchSummary Finder::find_by_shortlist(ModelList rows, std::size_t k, float radius,
                                        const HitSink& sink, Call& call) const {
  const std::size_t size = shortlist_size(*columns_.metric().shortlist, rows, columns_.models);
  SearchSummary summary{rows.size() * columns_.size(), 0};
  const Tile tile{rows, columns_.models, call.backend(0), call, [&](std::size_t pairs) {
                    columns_.pages->after_reading(pairs, call);
                    call.report({"matches", summary.refined += pairs, rows.size() * size});
                  }};
  std::vector<ModelPair> listed;
  std::size_t first_row = 0;  // Of those in `listed`.
  const auto take = [&](std::size_t row, std::span<const Hit> hits) {
    for (const Hit& hit : hits) listed.push_back({static_cast<std::uint32_t>(row), hit.column});
    if (listed.size() < kShortlistedAtOnce && row + 1 < rows.size()) return;
    const std::vector<float> values = columns_.distance->of_pairs(tile, listed);
    for (std::size_t i = 0; first_row <= row; ++first_row) {
      std::vector<Hit> within;
      for (; i < listed.size() && listed[i].row == first_row; ++i) {
        if (values[i] <= radius) within.push_back({values[i], listed[i].column});
      }
      kernels::keep_nearest(within, k);
      sink(first_row, within);
    }
    listed.clear();
  };
  shortlister_->find(rows, size, kAnyDistance, take, call);
  return summary;
}

// Where the key ranks well, the hits come early among the candidates. Where some come late, more
// are likely to lie beyond, and the search widens.
kernels::SearchResult Finder::nearest_by_keys(ModelList row, std::size_t k, float radius,
                                              Call& call) const {
  constexpr int kMostRounds = 3;
  constexpr std::size_t kWidening = 3;
  kernels::SearchResult all{{{}}};
  const std::vector<Hit>& hits = all.hits[0];
  const KeyIndex::Point point = keys(call).point_of(row, 0);
  std::vector<std::uint32_t> tried;
  std::size_t count = candidates_for(k);
  for (int round = 0; round < kMostRounds; ++round, count *= kWidening) {
    const std::vector<std::uint32_t> by_key = keys(call).candidates(point, count);
    std::vector<std::uint32_t> fresh = by_key;
    std::sort(fresh.begin(), fresh.end());  // So that ties rank by name.
    std::erase_if(fresh, [&](std::uint32_t column) {
      return std::binary_search(tried.begin(), tried.end(), column);
    });
    if (fresh.empty()) break;
    for (const Range some : pieces({0, fresh.size()}, columns_.pages->stride()))
      add_nearest(row, std::span(fresh).subspan(some.begin, some.size()), k, radius, all, call);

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
                         float radius, kernels::SearchResult& so_far, Call& call) const {
  std::vector<Hit>& hits = so_far.hits[0];
  const float limit = hits.size() == k ? hits.back().distance : radius;
  const std::vector<Slot> slots = slots_at(columns_.models, columns);
  const kernels::SearchResult found = columns_.distance->nearest(
      {row, {columns_.models.segments, slots}, call.cpu(), call}, k, {&limit, 1});
  columns_.pages->after_reading(columns.size(), call);
  for (const auto [distance, place] : found.hits[0]) hits.push_back({distance, columns[place]});
  kernels::keep_nearest(hits, k);
  so_far.refined += found.refined;
}

std::vector<float> Finder::distances(ModelList row, std::span<const std::uint32_t> columns,
                                     Call& call) const {
  std::vector<float> values(columns.size());
  const std::vector<Slot> slots = slots_at(columns_.models, columns);
  for (const Range some : pieces({0, columns.size()}, columns_.pages->stride())) {
    columns_.distance->fill(
        {row, part_of({columns_.models.segments, slots}, some), call.cpu(), call},
        std::span(values).subspan(some.begin, some.size()));
    columns_.pages->after_reading(some.size(), call);
  }
  return values;
}

void Finder::note_recall(ModelList rows, std::size_t k, float radius, bool skip_first,
                         Call& call) const {
  if (approximate_ && goes_to_workers(rows, call))
    return note_recall_on_workers(rows, columns_, {k, radius, true}, skip_first, call);
  if (shortlister_) {
    const std::size_t size = shortlist_size(*columns_.metric().shortlist, rows, columns_.models);
    return shortlister_->note_recall(rows, size, kAnyDistance, skip_first, call);
  }
  if (rows.size() == 0 || !goes_by_keys(k)) return;
  // Enough for about two digits, at a cost that grows only with the columns.
  const std::vector<Slot> slots = spread_slots(rows, 128);
  const std::size_t samples = slots.size();
  const ModelList sample{rows.segments, slots};

  std::vector<std::vector<Hit>> approximate;
  find_by_keys(sample, k, radius, collect_into(approximate), call);
  const std::size_t first = skip_first ? 1 : 0;
  std::size_t wanted = 0;
  std::size_t found = 0;
  find_exactly(
      sample, k, radius,
      [&](std::size_t row, std::span<const Hit> hits) {
        if (hits.size() <= first) return;
        wanted += hits.size() - first;
        for (std::size_t i = first; i < approximate[row].size(); ++i)
          found += approximate[row][i].distance <= hits.back().distance ? 1 : 0;
      },
      call);
  if (wanted == 0) return;
  call.note(fmt::format("recall of the top {}: {:.3f}, against exact search for {} of the queries",
                        k - first, static_cast<double>(found) / static_cast<double>(wanted),
                        samples));
}

}  // namespace shapedex
