#include "host/search/size_search.h"

#include <algorithm>
#include <atomic>

#include "host/runtime/workers.h"
#include "host/search/finder.h"

namespace shapedex {
namespace {

// More would widen a band's range of sizes, and fewer would not repay gathering its columns.
constexpr std::size_t kMostRowsInBand = 96;

}  // namespace

std::vector<std::uint32_t> spaced_sample(std::span<const std::uint32_t> entries) {
  constexpr std::size_t kSampled = 256;
  std::vector<std::uint32_t> sample;
  for (std::size_t i = 0; i < entries.size(); i += entries.size() / kSampled | 1)
    sample.push_back(entries[i]);
  return sample;
}

SizeSearch::SizeSearch(const Columns& columns, std::span<const std::uint32_t> candidates,
                       std::span<const BoxSides> sides, ModelList rows,
                       std::span<const Sieve> sieves, std::vector<std::uint32_t> chosen)
    : columns_(&columns),
      candidates_(candidates),
      sides_(sides),
      rows_(rows),
      sieves_(sieves),
      chosen_(std::move(chosen)) {
  if (!chosen_.empty()) split(chosen_);
}

// At the median of the side that varies most.
void SizeSearch::split(std::span<std::uint32_t> rows) {
  SideRange all = sieves_[rows[0]].sides();
  for (const std::uint32_t row : rows) all.widen_to(sieves_[row].sides());
  if (rows.size() <= kMostRowsInBand) return bands_.push_back({rows, all});
  const auto spread = [&](int side) { return (all.most[side] - all.least[side]) / all.most[side]; };
  const int side = std::max({0, 1, 2}, [&](int a, int b) { return spread(a) < spread(b); });
  const std::size_t half = rows.size() / 2;
  std::ranges::nth_element(rows, rows.begin() + half, {},
                           [&](std::uint32_t row) { return sieves_[row].sides().most[side]; });
  split(rows.first(half));
  split(rows.subspan(half));
}

double SizeSearch::work_share() const {
  const std::vector<std::uint32_t> sample = spaced_sample(candidates_);
  std::uint64_t pairs = 0;
  for (const Band& band : bands_) {
    pairs += band.rows.size() * std::ranges::count_if(sample, [&](std::uint32_t entry) {
               return band.sides.holds(sides_[entry]);
             });
  }
  return static_cast<double>(pairs) / static_cast<double>(1 + chosen_.size() * sample.size());
}

void SizeSearch::run(std::size_t k, Rankings& lists, Call& call) const {
  columns_->backend_for(work_share() * static_cast<double>(chosen_.size()), call);
  const auto turn = columns_->pages->take_turn(call);
  std::atomic<std::uint64_t> pairs = 0;
  std::atomic<std::uint64_t> done = 0;
  share_out(bands_.size(), columns_->pages->fits() ? call.threads() : 1, [&](std::size_t band) {
    pairs += search(bands_[band], k, lists, call);
    call.report({"queries", done += bands_[band].rows.size(), chosen_.size()});
  });
  call.searched.pairs += chosen_.size() * candidates_.size();
  call.searched.refined += pairs;
}

// Returns the number of pairs.
std::uint64_t SizeSearch::search(const Band& band, std::size_t k, Rankings& lists,
                                 Call& call) const {
  std::vector<std::uint32_t> entries;
  std::ranges::copy_if(candidates_, std::back_inserter(entries),
                       [&](std::uint32_t entry) { return band.sides.holds(sides_[entry]); });
  const std::vector<Slot> row_slots = slots_at(rows_, band.rows);
  const std::vector<Slot> slots = slots_at(columns_->models, entries);
  Columns some = *columns_;
  some.models.slots = slots;
  const Comparison comparison({rows_.segments, row_slots}, some, 1, call);
  constexpr std::size_t kMostPairsInTile = std::size_t{1} << 18;  // They stay in the cache.
  const std::size_t width =
      std::clamp<std::size_t>(comparison.tile_memory() / call.threads() /
                                  (comparison.model_bytes() + band.rows.size() * sizeof(float)),
                              1, kMostPairsInTile / band.rows.size());

  for (const std::uint32_t row : band.rows) lists[row].clear();
  for (const Range tile : pieces({0, entries.size()}, width)) {
    const std::vector<float> distances = comparison.distances({0, band.rows.size()}, tile);
    const float* distance = distances.data();
    for (const std::uint32_t row : band.rows) {
      const Sieve& sieve = sieves_[row];
      std::vector<kernels::Hit>& hits = lists[row];
      float limit = kAnyDistance;
      const auto tighten = [&] {
        sieve.sift(hits);
        if (hits.size() == k) limit = hits.back().distance;
      };
      if (hits.size() == k) limit = hits.back().distance;
      for (std::size_t column = tile.begin; column < tile.end; ++column, ++distance) {
        if (*distance >= limit || !sieve.sides().holds(sides_[entries[column]])) continue;
        hits.push_back({*distance, entries[column]});
        if (hits.size() / 4 >= k) tighten();
      }
      tighten();
    }
  }
  for (const std::uint32_t row : band.rows) lists[row].shrink_to_fit();
  return band.rows.size() * entries.size();
}

}  // namespace shapedex
