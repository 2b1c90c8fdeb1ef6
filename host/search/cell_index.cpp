#include "host/search/cell_index.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <mutex>
#include <random>

#include "host/io/sequences.h"
#include "host/runtime/workers.h"

namespace shapedex {
namespace {

using kernels::Hit;

constexpr float kNoLimit = std::numeric_limits<float>::infinity();

// The nearest pivot would give a poor scale: it may be the query itself, or a close relative.
constexpr std::size_t kScalePivot = 4;

constexpr std::size_t kTileAspect = 16;

// Cells with the same probers share a tile, or a lone query would spend half its time starting
// them.
std::vector<std::vector<std::uint32_t>> cells_probed_alike(
    const std::vector<std::vector<std::uint32_t>>& probers) {
  constexpr std::size_t kMostCells = 12;
  std::vector<std::vector<std::uint32_t>> groups;
  for (std::uint32_t cell = 0; cell < probers.size(); ++cell) {
    if (probers[cell].empty()) continue;
    if (groups.empty() || groups.back().size() == kMostCells ||
        probers[groups.back()[0]] != probers[cell])
      groups.emplace_back();
    groups.back().push_back(cell);
  }
  return groups;
}

// A tile of a slow term takes minutes, and can be cancelled meanwhile.
Tile cell_tile(ModelList rows, ModelList columns, const Progress& progress, Call& call) {
  return {rows, columns, call.cpu(), call,
          [&call, progress](std::size_t) { call.report(progress); }};
}

}  // namespace

std::vector<std::uint32_t> sample_of(std::size_t size, std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::uint32_t> places(std::min(size, count));
  for (std::size_t i = 0; i < places.size(); ++i) {
    const std::size_t first = i * size / places.size();
    places[i] = first + random() % ((i + 1) * size / places.size() - first);
  }
  return places;
}

// The `k` nearest so far for a range of rows. Threads may offer in any order, and a pair twice.
class CellIndex::Lists {
 public:
  Lists(Range rows, std::size_t k, bool is_mutual)
      : rows_(rows), k_(k), is_mutual_(is_mutual), hits_(rows.size()), limits_(rows.size()) {
    for (std::atomic<float>& limit : limits_) limit = kNoLimit;
  }

  static std::size_t row_bytes(std::size_t k) { return 2 * k * sizeof(Hit) + 48; }

  // `values` are [down][across], and the probers are on one side or the other.
  void offer(std::span<const float> values, std::span<const std::uint32_t> down,
             std::span<const std::uint32_t> across, bool has_probers_down) {
    std::vector<float> limits;
    for (const std::uint32_t model : across) limits.push_back(limit_of(model, !has_probers_down));
    for (std::size_t i = 0; i < down.size(); ++i) {
      float limit = limit_of(down[i], has_probers_down);
      const float* const line = &values[i * across.size()];
      for (std::size_t j = 0; j < across.size(); ++j) {
        if (line[j] <= limit) limit = add(down[i], {line[j], across[j]});
        if (line[j] <= limits[j]) limits[j] = add(across[j], {line[j], down[i]});
      }
    }
  }

  std::vector<std::vector<Hit>> take() {
    tbb::parallel_for(std::size_t{0}, hits_.size(), [&](std::size_t list) { trim(list); });
    return std::move(hits_);
  }

  [[nodiscard]] bool has(std::size_t row) const { return row >= rows_.begin && row < rows_.end; }

 private:
  // Below 0 for a model that has no list.
  [[nodiscard]] float limit_of(std::size_t model, bool is_prober) const {
    const bool has_list = (is_prober || is_mutual_) && has(model);
    return has_list ? limits_[model - rows_.begin].load(std::memory_order_relaxed) : -1;
  }

  // Returns the row's limit.
  float add(std::size_t row, Hit hit) {
    const std::size_t list = row - rows_.begin;
    const std::lock_guard lock(mutexes_[list % mutexes_.size()]);
    hits_[list].reserve(2 * k_);
    hits_[list].push_back(hit);
    if (hits_[list].size() == 2 * k_) trim(list);
    return limits_[list].load(std::memory_order_relaxed);
  }

  void trim(std::size_t list) {
    std::vector<Hit>& hits = hits_[list];
    std::sort(hits.begin(), hits.end());
    hits.erase(std::unique(hits.begin(), hits.end()), hits.end());
    if (hits.size() < k_) return;
    hits.resize(k_);
    limits_[list].store(hits.back().distance, std::memory_order_relaxed);
  }

  Range rows_;
  std::size_t k_;
  bool is_mutual_;
  std::vector<std::vector<Hit>> hits_;
  std::vector<std::atomic<float>> limits_;
  std::array<std::mutex, 251> mutexes_;
};

void CellIndex::Cell::add_members(std::size_t k, Places& members) const {
  std::ranges::copy(others, std::back_inserter(members));
  std::copy_n(copies.begin(), std::min(k, copies.size()), std::back_inserter(members));
}

// More would speed up collections without structure, but every query meets each pivot twice.
std::size_t CellIndex::pivots_for(std::size_t columns) {
  return std::min(columns, static_cast<std::size_t>(4 * std::sqrt(columns)));
}

CellIndex::CellIndex(Columns columns, Call& call)
    : columns_(std::move(columns)),
      memory_(call.engine()),
      held_pivots_(columns_.encoder->fields(), pick_pivots(call)),
      pivots_(columns_.with(columns_.metric(), held_pivots_.models())),
      cells_(pivots_.size()),
      cell_of_(columns_.size()),
      scales_(columns_.size()) {
  std::vector<std::uint8_t> is_copy(columns_.size());
  const std::vector<Range> ranges = pieces({0, columns_.size()}, piece_size(call));
  share_out(ranges.size(), call.threads(), [&](std::size_t r) {
    const Progress progress{"models placed", ranges[r].begin, columns_.size()};
    std::size_t column = ranges[r].begin;
    for (const auto& hits : nearest_pivots(part_of(columns_.models, ranges[r]), progress, call)) {
      cell_of_[column] = hits[0].column;
      is_copy[column] = hits[0].distance == 0 ? 1 : 0;
      scales_[column++] = hits.back().distance;
    }
    columns_.pages->after_reading(ranges[r].size(), call);
    call.report(progress);
  });
  for (std::uint32_t column = 0; column < columns_.size(); ++column) {
    Cell& cell = cells_[cell_of_[column]];
    (is_copy[column] != 0 ? cell.copies : cell.others).push_back(column);
  }
  call.count(&SetUpCounts::cell_indexes);
}

// Copies among the pivots would leave the models near them without a scale.
std::vector<Record> CellIndex::pick_pivots(Call& call) {
  const Places places = sample_of(columns_.size(), pivots_for(columns_.size()), 1);
  constexpr std::size_t kColumnBytes = 16;
  memory_.add(places.size() * columns_.encoder->record_bytes() + columns_.size() * kColumnBytes,
              "approximate search");
  std::vector<Record> records = records_at(places, call);
  const HeldModels all(columns_.encoder->fields(), records);
  std::vector<Record> distinct;
  for (const Range some : pieces({0, places.size()}, piece_size(call))) {
    const kernels::SearchResult found = columns_.distance->nearest(
        cell_tile(part_of(all.models(), some), part_of(all.models(), {0, some.end}),
                  {"pivots", some.begin, places.size()}, call),
        1, std::vector<float>(some.size()));
    for (std::size_t i = some.begin; i < some.end; ++i) {
      const std::vector<Hit>& equal = found.hits[i - some.begin];
      if (equal.empty() || equal[0].column >= i) distinct.push_back(std::move(records[i]));
    }
  }
  return distinct;
}

// Of the short side of a tile.
std::size_t CellIndex::piece_size(const Call& call) const {
  return std::clamp<std::size_t>(
      call.memory() / 16 / call.threads() / columns_.encoder->record_bytes(), 1, 128);
}

// The more there are, the longer the tiles. At worst each probes every cell.
std::size_t CellIndex::probers_at_once(const Call& call) const {
  const std::size_t bytes = columns_.encoder->record_bytes() + cells_.size() * sizeof(float);
  return std::clamp<std::size_t>(call.memory() / 8 / bytes, 1, 1 << 16);
}

std::size_t CellIndex::band_rows(std::size_t k, Probing probing, const Call& call) const {
  // Each mutual band asks all of the columns what they probe.
  return std::clamp<std::size_t>(call.memory() / 4 / Lists::row_bytes(k), 1,
                                 probing.is_mutual ? SIZE_MAX : probers_at_once(call));
}

std::vector<Record> CellIndex::records_at(std::span<const std::uint32_t> columns,
                                          Call& call) const {
  std::vector<Record> records;
  for (const Slot slot : slots_at(columns_.models, columns)) {
    records.push_back(columns_.models.segments[segment_of(slot)].record(
        row_of(slot), columns_.encoder->fields().size()));
    columns_.pages->after_reading(1, call);
  }
  return records;
}

void CellIndex::with_columns(std::span<const std::uint32_t> columns, Call& call,
                             const std::function<void(ModelList)>& use) const {
  if (columns_.pages->fits())
    return use({columns_.models.segments, slots_at(columns_.models, columns)});
  use(HeldModels(columns_.encoder->fields(), records_at(columns, call)).models());
}

std::vector<std::vector<Hit>> CellIndex::nearest_pivots(ModelList rows, const Progress& progress,
                                                        Call& call) const {
  return pivots_.distance
      ->nearest(cell_tile(rows, pivots_.models, progress, call), kScalePivot,
                std::vector(rows.size(), kNoLimit))
      .hits;
}

std::vector<CellIndex::Places> CellIndex::probers(ModelList rows, Range some, float ratio,
                                                  const Progress& progress, Call& call) const {
  std::vector<Places> by_cell(cells_.size());
  std::mutex mutex;
  const std::vector<Range> ranges = pieces(some, piece_size(call));
  share_out(ranges.size(), call.threads(), [&](std::size_t r) {
    const ModelList piece = part_of(rows, ranges[r]);
    std::vector<float> limits;
    if (const auto first = place_in(columns_.models, piece)) {
      for (const float scale : std::span(scales_).subspan(*first, piece.size()))
        limits.push_back(ratio * scale);
    } else {
      for (const auto& hits : nearest_pivots(piece, progress, call))
        limits.push_back(ratio * hits.back().distance);
    }
    const kernels::SearchResult found = pivots_.distance->nearest(
        cell_tile(piece, pivots_.models, progress, call), cells_.size(), limits);
    columns_.pages->after_reading(piece.size(), call);
    call.report(progress);
    const std::lock_guard lock(mutex);
    for (std::size_t i = 0; i < piece.size(); ++i) {
      for (const Hit& hit : found.hits[i]) by_cell[hit.column].push_back(ranges[r].begin + i);
    }
  });
  return by_cell;
}

std::vector<float> CellIndex::ratios_to_find(ModelList row, std::span<const std::uint32_t> columns,
                                             bool is_mutual, Call& call) const {
  // Rounded up, so that its product with the scale reaches the distance.
  const auto ratio_of = [](float distance, float scale) {
    return distance <= scale ? 1 : std::nextafter(distance / scale, kNoLimit);
  };
  const Progress progress{"recall checks"};
  const std::vector<Hit> nearest = nearest_pivots(row, progress, call)[0];
  std::vector<float> to_pivots(cells_.size());
  pivots_.distance->fill(cell_tile(row, pivots_.models, progress, call), to_pivots);
  std::vector<float> ratios;
  for (const std::uint32_t column : columns)
    ratios.push_back(ratio_of(to_pivots[cell_of_[column]], nearest.back().distance));
  if (!is_mutual || columns.empty()) return ratios;

  const ModelList pivot = part_of(pivots_.models, {nearest[0].column, nearest[0].column + 1});
  std::vector<float> from_pivot(columns.size());
  with_columns(columns, call, [&](ModelList models) {
    columns_.distance->fill(cell_tile(pivot, models, progress, call), from_pivot);
  });
  for (std::size_t i = 0; i < columns.size(); ++i)
    ratios[i] = std::min(ratios[i], ratio_of(from_pivot[i], scales_[columns[i]]));
  return ratios;
}

std::uint64_t CellIndex::pairs_for(ModelList rows, std::size_t k, float ratio, Call& call) const {
  const auto by_cell = probers(rows, {0, rows.size()}, ratio, {"recall checks"}, call);
  std::uint64_t pairs = rows.size() * cells_.size();
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    Places members;
    cells_[cell].add_members(k, members);
    pairs += by_cell[cell].size() * members.size();
  }
  return pairs;
}

void CellIndex::compare(ModelList rows, std::span<const std::uint32_t> probers,
                        std::span<const std::uint32_t> members, Lists& lists,
                        const Progress& progress, Call& call) const {
  std::vector<float> values;
  with_columns(members, call, [&](ModelList cell) {
    for (const Range range : pieces({0, probers.size()}, kTileAspect * piece_size(call))) {
      const auto some = probers.subspan(range.begin, range.size());
      const std::vector<Slot> slots = slots_at(rows, some);
      const ModelList queries{rows.segments, slots};
      values.resize(some.size() * members.size());
      // Setting up a row takes as long as tens of pairs do, so the fewer are the rows.
      if (members.size() < some.size() && columns_.distance->is_symmetric()) {
        columns_.distance->fill(cell_tile(cell, queries, progress, call), values);
        lists.offer(values, members, some, false);
      } else {
        columns_.distance->fill(cell_tile(queries, cell, progress, call), values);
        lists.offer(values, some, members, true);
      }
      call.report(progress);
    }
  });
}

kernels::SearchResult CellIndex::search(ModelList rows, Range band, std::size_t k, Probing probing,
                                        Call& call) const {
  const std::size_t first = probing.is_mutual ? place_in(columns_.models, rows).value() : 0;
  const Range wanted{first + band.begin, first + band.end};
  const ModelList queries = probing.is_mutual ? columns_.models : rows;
  std::vector<Range> ranges = pieces(wanted, probers_at_once(call));
  for (const Range rest : {Range{0, wanted.begin}, Range{wanted.end, queries.size()}}) {
    if (probing.is_mutual)
      std::ranges::copy(pieces(rest, probers_at_once(call)), std::back_inserter(ranges));
  }
  const auto progress_at = [&](std::size_t range, std::size_t cell) {
    const std::size_t done =
        band.size() * (range * cells_.size() + cell) / (ranges.size() * cells_.size());
    return Progress{"models", band.begin + done, rows.size()};
  };

  Lists lists(wanted, k, probing.is_mutual);
  std::atomic<std::uint64_t> pairs = 0;
  for (std::size_t r = 0; r < ranges.size(); ++r) {
    const auto by_cell = probers(queries, ranges[r], probing.ratio, progress_at(r, 0), call);
    pairs += ranges[r].size() * cells_.size();
    const std::vector<Places> groups = cells_probed_alike(by_cell);
    share_out(groups.size(), call.threads(), [&](std::size_t g) {
      const Places& probers = by_cell[groups[g][0]];
      Places members;
      for (const std::uint32_t cell : groups[g]) cells_[cell].add_members(k, members);
      if (!lists.has(ranges[r].begin))
        std::erase_if(members, [&](std::uint32_t member) { return !lists.has(member); });
      const bool are_long_side = probers.size() <= piece_size(call) && columns_.pages->fits();
      for (const Range some :
           pieces({0, members.size()}, piece_size(call) * (are_long_side ? kTileAspect : 1))) {
        compare(queries, probers, std::span(members).subspan(some.begin, some.size()), lists,
                progress_at(r, groups[g][0]), call);
      }
      pairs += probers.size() * members.size();
    });
    columns_.pages->after_band(queries);
  }
  return {lists.take(), pairs};
}

}  // namespace shapedex
