#include "host/search/finder.h"

#include <fmt/core.h>

#include <bit>

#include "host/io/sequences.h"
#include "host/search/shortlist.h"
#include "host/search/tile_tasks.h"

namespace shapedex {
namespace {

using kernels::Hit;

// Rows with few neighbours each tell less.
std::size_t samples_for(std::size_t k) { return std::max<std::size_t>(384, 3072 / (k + 1)); }

// Exact search compares about half of the pairs, and in better tiles.
constexpr double kMostPairShare = 0.35;

}  // namespace

Finder::Finder(Columns columns) : columns_(std::move(columns)) {
  if (!columns_.metric().shortlist) return;
  shortlister_ = std::make_unique<Finder>(shortlisting_columns(columns_));
  shortlister_->is_shortlister_ = true;
}

bool Finder::goes_to_workers(const ModelList& rows, const Call& call) const {
  return call.runner() != nullptr && columns_.size() > 0 && is_on_disk(rows) &&
         is_on_disk(columns_.models);
}

const CellIndex& Finder::cells(Call& call) const {
  return cells_.get(call, [&] { return CellIndex(columns_, call); });
}

void Finder::find(ModelList rows, std::size_t k, float radius, const HitSink& sink, Call& call,
                  Probing probing) const {
  k = std::clamp<std::size_t>(columns_.size(), 1, k);
  const SearchSummary found =
      goes_to_workers(rows, call)
          ? find_on_workers(rows, columns_, {k, radius, probing}, sink, call)
      : shortlister_       ? find_by_shortlist(rows, k, radius, sink, call, probing)
      : probing.is_exact() ? find_exactly(rows, columns_, k, radius, sink, call)
                           : find_in_cells(rows, k, radius, sink, call, probing);
  // The search that makes a shortlist is not one of the distances that were asked for.
  if (!is_shortlister_) add_to(call.searched, found);
}

SearchSummary Finder::find_in_cells(ModelList rows, std::size_t k, float radius,
                                    const HitSink& sink, Call& call, Probing probing) const {
  SearchSummary summary{rows.size() * columns_.size(), 0};
  for (const Range band : pieces({0, rows.size()}, cells(call).band_rows(k, probing, call))) {
    kernels::SearchResult found = cells(call).search(rows, band, k, probing, call);
    summary.refined += found.refined;
    std::vector<std::uint32_t> short_rows = first_numbers(band.size());
    std::erase_if(short_rows, [&](std::uint32_t row) { return found.hits[row].size() == k; });
    const auto complete = [&](std::size_t i, std::span<const Hit> hits) {
      found.hits[short_rows[i]].assign(hits.begin(), hits.end());
    };
    if (!short_rows.empty()) {
      const std::vector<Slot> slots = slots_at(part_of(rows, band), short_rows);
      summary.refined +=
          find_exactly({rows.segments, slots}, columns_, k, radius, complete, call).refined;
    }
    for (std::size_t i = 0; i < band.size(); ++i) {
      std::erase_if(found.hits[i], [&](const Hit& hit) { return hit.distance > radius; });
      sink(band.begin + i, found.hits[i]);
    }
  }
  return summary;
}

SearchSummary Finder::find_by_shortlist(ModelList rows, std::size_t k, float radius,
                                        const HitSink& sink, Call& call, Probing probing) const {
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
  shortlister_->find(rows, size, kAnyDistance, take, call, probing);
  return summary;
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

// Setting up compares every column with the sample and with the pivots.
bool Finder::repays_sample(std::size_t rows, std::size_t k) const {
  return rows > 2 * (samples_for(k) + CellIndex::pivots_for(columns_.size()));
}

Probing Finder::probing_for(ModelList rows, std::size_t k, Call& call) const {
  if (shortlister_) {
    const std::size_t size = shortlist_size(*columns_.metric().shortlist, rows, columns_.models);
    return shortlister_->probing_for(rows, size, call);
  }
  k = std::clamp<std::size_t>(columns_.size(), 1, k);
  if (is_on_disk(rows) || repays_sample(rows.size(), k)) {
    const bool is_self = is_same_list(rows, columns_.models);
    // Under a shortlist, a worker's rows are never its columns.
    const bool is_mutual = !is_shortlister_ && is_self && columns_.distance->is_symmetric();
    return measure(rows, {k, is_self, is_mutual}, call);
  }
  // A few meshes are no sample, so the columns stand in for them. Shapes of another kind need more:
  // among the generated collections and the Princeton benchmark, up to this for the top 10.
  constexpr float kOutsiderRatio = 1.16F;
  constexpr std::size_t kLeastTop = 64;  // One measurement then serves most queries.
  const std::size_t power = std::bit_width(std::max(k, kLeastTop) - 1);
  return for_meshes_[power].get(call, [&] {
    return measure(columns_.models, {(std::size_t{1} << power) + 1, true, false, kOutsiderRatio},
                   call);
  });
}

Probing Finder::measure(ModelList rows, const RecallGoal& goal, Call& call) const {
  const std::size_t skipped = goal.skips_self && goal.k > 1 ? 1 : 0;
  const std::size_t top = goal.k - skipped;
  const auto exactly = [&] {
    call.note(fmt::format("recall of the top {}: 1, since exact search is about as quick", top));
    return Probing();
  };
  const double most_pairs = kMostPairShare * static_cast<double>(columns_.size());
  const auto least_pairs = static_cast<double>(CellIndex::pivots_for(columns_.size()) + 2 * goal.k);
  if (!repays_sample(rows.size(), top) || least_pairs > most_pairs) return exactly();
  if (goes_to_workers(rows, call)) return measure_on_workers(rows, columns_, goal, call);

  const CellIndex& index = cells(call);
  const std::vector<Slot> slots = slots_at(rows, sample_of(rows.size(), samples_for(top), 2));
  const ModelList sample{rows.segments, slots};
  std::vector<float> ratios;
  const auto take = [&](std::size_t row, std::span<const Hit> hits) {
    constexpr std::size_t kMostRanks = 64;
    std::vector<std::uint32_t> nearest;
    for (const std::uint32_t rank : sample_of(top, kMostRanks, row))
      nearest.push_back(hits[skipped + rank].column);
    std::ranges::copy(
        index.ratios_to_find(part_of(sample, {row, row + 1}), nearest, goal.is_mutual, call),
        std::back_inserter(ratios));
    call.report({"recall checks", row, sample.size()});
  };
  find_exactly(sample, columns_, goal.k, kAnyDistance, take, call);

  const auto wanted = static_cast<double>(ratios.size());
  const Probing probing{
      std::max(goal.least_ratio,
               nth_smallest(ratios, static_cast<std::size_t>(goal.recall * wanted))),
      goal.is_mutual};
  if (probing.is_exact() ||
      static_cast<double>(index.pairs_for(sample, goal.k, probing.ratio, call)) >
          most_pairs * static_cast<double>(sample.size()))
    return exactly();
  const auto found = std::ranges::count_if(ratios, [&](float one) { return one <= probing.ratio; });
  call.note(fmt::format("recall of the top {}: {:.3f}, against exact search for {} of the {}", top,
                        static_cast<double>(found) / wanted, sample.size(),
                        goal.skips_self ? "searched models" : "queries"));
  return probing;
}

}  // namespace shapedex
