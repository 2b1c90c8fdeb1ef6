#include "host/search/exact_search.h"

#include <cmath>
#include <mutex>

#include "host/runtime/workers.h"
#include "host/search/cell_index.h"

namespace shapedex {
namespace {

using Lists = std::vector<std::vector<kernels::Hit>>;

// A band of rows at a time meets all columns.
SearchSummary find_by_bands(const Comparison& comparison, std::size_t k, float radius, bool prunes,
                            const HitSink& sink, Call& call, std::string_view unit = "pairs") {
  const std::size_t rows = comparison.rows().size();
  const Columns& columns = comparison.columns();
  // A quarter of the memory for hits, which are held about four times over, and the rest for a
  // tile.
  const std::uint64_t memory = comparison.tile_memory();
  const std::size_t band_rows = std::clamp<std::size_t>(
      memory / 4 / (4 * k * sizeof(kernels::Hit) + comparison.model_bytes()), 1,
      std::clamp<std::size_t>(rows, 1, comparison.hints().search_rows));
  constexpr std::size_t kMostPairs = std::size_t{1} << 28;
  const std::size_t tile_columns = std::clamp<std::size_t>(
      memory / 4 * 3 / (band_rows * columns.distance->pair_bytes() + comparison.model_bytes()), 1,
      kMostPairs / band_rows);
  const std::vector<Range> tiles = pieces({0, columns.size()}, tile_columns);

  struct Band {
    Lists hits;
    SearchSummary summary;
  };
  SearchSummary summary;
  std::atomic<std::uint64_t> pairs_done = 0;
  for (const Range round : pieces({0, rows}, band_rows * comparison.hints().calls)) {
    const std::vector<Range> ranges = pieces(round, band_rows);
    std::vector<Band> bands(ranges.size());
    comparison.overlap(bands.size(), [&](std::size_t b) {
      bands[b].hits.resize(ranges[b].size());
      // Names that sort together are often alike, and good early hits prune the other tiles.
      const std::size_t first = comparison.is_symmetric() ? ranges[b].begin / tile_columns : 0;
      for (std::size_t i = 0; i < tiles.size(); ++i) {
        const Range some = tiles[(first + i) % tiles.size()];
        comparison.add_nearest(ranges[b], some, k, radius, prunes, bands[b].hits, bands[b].summary);
        call.report({unit, pairs_done += ranges[b].size() * some.size(), rows * columns.size()});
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

// The lists of all models of a symmetric comparison, which several threads add tiles to.
class MutualLists {
 public:
  MutualLists(std::size_t models, std::size_t k, float radius)
      : lists_(models), k_(k), radius_(radius) {}

  void add(Range rows, Range columns, std::span<const float> tile) {
    const std::span own = std::span(lists_).subspan(rows.begin, rows.size());
    std::unique_lock lock(mutex_);
    const std::vector<float> limits = limits_of(own, k_, radius_);
    lock.unlock();
    const kernels::SearchResult found = nearest_in(tile, k_, limits);
    lock.lock();
    for (const auto& list : own) hits_ -= list.size();
    merge_hits(own, found, columns.begin, k_);
    for (const auto& list : own) hits_ += list.size();
  }

  [[nodiscard]] std::uint64_t hits() const {
    const std::lock_guard lock(mutex_);
    return hits_;
  }
  Lists take() { return std::move(lists_); }

 private:
  mutable std::mutex mutex_;
  Lists lists_;
  std::uint64_t hits_ = 0;
  std::size_t k_;
  float radius_;
};

// How many hits half of the memory holds, in the growing lists of so many rows.
std::uint64_t room_for_hits(std::size_t rows, const Call& call) {
  constexpr std::size_t kListBytes = 64;
  const std::uint64_t memory = call.memory() / 2;
  return (memory - std::min<std::uint64_t>(memory, rows * kListBytes)) / (3 * sizeof(kernels::Hit));
}

// From the same tiles as a symmetric matrix. Nothing if the lists outgrow the memory.
std::optional<Lists> find_in_half(const Comparison& comparison, std::size_t k, float radius,
                                  Call& call) {
  const std::size_t models = comparison.rows().size();
  const std::uint64_t room = room_for_hits(models, call);
  // A tile's hits can take as much memory as it does.
  const std::vector<Range> bands =
      pieces({0, models}, comparison.tile_edge(2 * comparison.tiles_at_once()));
  MutualLists lists(models, k, radius);
  std::atomic<std::uint64_t> done = 0;
  // From the diagonal outwards, which lowers the limits soonest.
  share_out(bands.size() * bands.size(), comparison.tiles_at_once(), [&](std::size_t i) {
    const std::size_t band = i % bands.size();
    const std::size_t offset = i / bands.size();
    if (band + offset >= bands.size() || lists.hits() > room) return;
    const Range one = bands[band];
    const Range other = bands[band + offset];
    const std::vector<float> tile = comparison.distances(one, other);
    lists.add(one, other, tile);
    if (offset > 0) lists.add(other, one, transposed(tile, one.size(), other.size()));
    call.report({"pairs", done += tile.size() * (offset > 0 ? 2 : 1), models * models});
  });
  if (lists.hits() > room) return std::nullopt;
  return lists.take();
}

// The share of pairs that their bounds leave, in a search of a few rows on the CPU. It is about 2%
// among near relatives and 40% among unrelated shapes. Few rows do not repay finding out.
double share_to_refine(ModelList rows, const Columns& columns, std::size_t k, float radius,
                       Call& call) {
  constexpr std::size_t kFewestRows = 128;
  if (rows.size() < kFewestRows || columns.size() == 0) return 0.02;
  const std::size_t count = std::clamp<std::size_t>(rows.size() / 1024, 6, 32);
  const std::vector<Slot> slots = slots_at(rows, sample_of(rows.size(), count, 3));
  const Comparison sample({rows.segments, slots}, columns, call.cpu(), call);
  const auto [pairs, refined] = find_by_bands(
      sample, k, radius, true, [](std::size_t, std::span<const kernels::Hit>) {}, call,
      "sampled pairs");
  return static_cast<double>(refined) / static_cast<double>(pairs);
}

}  // namespace

SearchSummary find_exactly(ModelList rows, const Columns& columns, std::size_t k, float radius,
                           const HitSink& sink, Call& call) {
  columns.pages->before_tiles(call);
  const Term::Pruning pruning = columns.distance->pruning();
  const bool is_symmetric = is_same_list(rows, columns.models) && columns.distance->is_symmetric();
  const bool has_room = rows.size() * k <= room_for_hits(rows.size(), call);
  // Within a radius, lists are seldom as long as they may be.
  const bool may_halve = is_symmetric && (has_room || std::isfinite(radius));

  // Work, as a share of comparing every row with every column.
  const double tile_work = may_halve ? 0.5 : 1;
  const bool has_bounds = pruning == Term::Pruning::kByBounds;
  const auto costs = has_bounds ? columns.distance->pruning_costs() : Term::PruningCosts();
  const double left = has_bounds ? share_to_refine(rows, columns, k, radius, call) : 0;
  const double work = std::min(tile_work, costs.bounds + left * costs.refining);
  kernels::Backend& backend = columns.backend_for(work * static_cast<double>(rows.size()), call);
  const Comparison comparison(rows, columns, backend, call);
  const double pruned_work =
      costs.bounds + left * std::max(costs.refining, comparison.hints().refining_cost);
  // A GPU turns to whole tiles by itself, and selects from them faster than it could send them. So
  // there they only gain by halving.
  const bool keeps_bounds = pruned_work <= tile_work || (!may_halve && &backend != &call.cpu());
  const bool prunes = has_bounds ? keeps_bounds : pruning == Term::Pruning::kInKernel;

  const std::uint64_t pairs = rows.size() * columns.size();
  std::optional<kernels::SearchResult> all;
  if (may_halve && !prunes) {
    if (auto lists = find_in_half(comparison, k, radius, call)) all = {std::move(*lists), pairs};
  } else if (is_symmetric && has_room && columns.pages->fits()) {
    all = comparison.all_nearest(k, radius);
  }
  if (!all) return find_by_bands(comparison, k, radius, prunes, sink, call);
  for (std::size_t row = 0; row < rows.size(); ++row) sink(row, all->hits[row]);
  return {pairs, all->refined};
}

}  // namespace shapedex
