#include "host/search/comparison.h"

#include <numeric>

#include "host/descriptor/features.h"
#include "host/runtime/workers.h"
#include "host/search/shortlist.h"

namespace shapedex {
namespace {

std::array<Range, 2> halves(Range range) {
  const std::size_t middle = std::midpoint(range.begin, range.end);
  return {{{range.begin, middle}, {middle, range.end}}};
}

// A row costs a device more than a column does: a search keeps it under every transform.
bool should_split_rows(Range rows, Range columns) {
  return rows.size() > 1 && 16 * rows.size() >= columns.size();
}

std::shared_ptr<const Distance> distance_to(const Columns& columns, const Metric& metric) {
  auto distance = std::make_shared<Distance>(*columns.encoder, metric);
  // What is kept would point into pages that come and go, and take memory that there is not.
  if (columns.pages->fits()) distance->keep(columns.models, columns.engine);
  return distance;
}

}  // namespace

Columns::Columns(const Encoder& encoder, const Metric& metric, ModelList models, const Call& call)
    : encoder(&encoder), engine(call.engine()), models(models) {
  const std::uint64_t model_bytes = Distance(encoder, metric).costs().model_bytes;
  pages = std::make_shared<PageBudget>(
      models, std::max<std::uint64_t>(model_bytes, encoder.record_bytes()), call);
  distance = distance_to(*this, metric);
}

Columns Columns::with(const Metric& metric, ModelList some) const {
  Columns other = *this;
  other.models = some;
  other.distance = distance_to(other, metric);
  return other;
}

Columns Columns::part(Range range) const {
  Columns other = *this;
  other.models = part_of(models, range);
  return other;
}

void require_same_recipe(const Index& a, const Index& b) {
  if (a.recipe().compares_with(b.recipe())) return;
  throw UsageError("indexes with different recipes cannot be compared: " +
                   difference(a.recipe(), b.recipe()));
}

std::vector<float> transposed(const std::vector<float>& tile, std::size_t rows,
                              std::size_t columns) {
  constexpr std::size_t kLine = 16;
  std::vector<float> result(tile.size());
  for (const Range some : pieces({0, rows}, kLine)) {
    for (std::size_t column = 0; column < columns; ++column) {
      for (std::size_t row = some.begin; row < some.end; ++row)
        result[column * rows + row] = tile[row * columns + column];
    }
  }
  return result;
}

std::vector<float> limits_of(std::span<const std::vector<kernels::Hit>> lists, std::size_t k,
                             float radius) {
  std::vector<float> limits;
  for (const auto& list : lists) limits.push_back(list.size() == k ? list.back().distance : radius);
  return limits;
}

void merge_hits(std::span<std::vector<kernels::Hit>> lists, const kernels::SearchResult& found,
                std::size_t first_column, std::size_t k) {
  for (std::size_t row = 0; row < lists.size(); ++row) {
    std::vector<kernels::Hit>& all = lists[row];
    const auto earlier = static_cast<std::ptrdiff_t>(all.size());
    for (const auto [distance, column] : found.hits[row])
      all.push_back({distance, static_cast<std::uint32_t>(first_column + column)});
    std::inplace_merge(all.begin(), all.begin() + earlier, all.end());
    all.resize(std::min(k, all.size()));
  }
}

Comparison::Comparison(ModelList rows, Columns columns, kernels::Backend& backend, Call& call)
    : rows_(rows),
      columns_(std::move(columns)),
      backend_(&backend),
      hints_(backend_->batch_hints()),
      call_(&call) {
  hints_.calls = std::min<std::size_t>(hints_.calls, call.threads());
  tile_memory_ = call.memory() / 2 / hints_.calls;
  if (columns_.metric().shortlist)
    shortlisted_ = std::make_unique<ShortlistedTiles>(rows, columns_, call);
}

Comparison::~Comparison() = default;

// A tile of a slow term takes minutes, so it reports as it goes.
Tile Comparison::tile(Range rows, Range columns) const {
  const std::uint64_t total =
      rows_.size() * (shortlisted_ ? shortlisted_->size() : columns_.size());
  return {part_of(rows_, rows), part_of(columns_.models, columns), *backend_, *call_,
          [this, total](std::size_t pairs) {
            call_->report({"pairs", std::min<std::uint64_t>(matched_ += pairs, total), total});
          }};
}

std::size_t Comparison::tiles_at_once() const {
  return std::min<std::size_t>(call_->threads(), 4 * hints_.calls);
}

std::size_t Comparison::tile_edge(std::size_t at_once) const {
  // It fills an H100 several times over, and a larger one would leave less to overlap.
  constexpr std::size_t kLargestEdge = 2048;
  const std::uint64_t memory = tile_memory_ * hints_.calls / at_once;
  std::size_t edge = kLargestEdge;
  while (edge > 1 && 2 * edge * (model_bytes() + edge * sizeof(float)) > memory) edge /= 2;
  return edge;
}

std::vector<float> Comparison::distances(Range rows, Range columns) const {
  std::vector<float> values(rows.size() * columns.size());
  if (values.empty()) return values;
  fill(rows, columns, values);
  if (shortlisted_) shortlisted_->complete(values, rows, columns, tile(rows, columns));
  columns_.pages->after_tile(rows_, *call_);
  return values;
}

void Comparison::fill(Range rows, Range columns, std::span<float> out) const {
  try {
    return columns_.distance->fill(tile(rows, columns), out);
  } catch (const kernels::OutOfDeviceMemory&) {
    if (out.size() == 1) throw;
    columns_.distance->leave_device();
  }
  if (should_split_rows(rows, columns)) {
    for (const Range half : halves(rows)) {
      fill(half, columns,
           out.subspan((half.begin - rows.begin) * columns.size(), half.size() * columns.size()));
    }
    return;
  }
  for (const Range half : halves(columns)) {
    std::vector<float> part(rows.size() * half.size());
    fill(rows, half, part);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      std::copy_n(&part[row * half.size()], half.size(),
                  &out[row * columns.size() + half.begin - columns.begin]);
    }
  }
}

void Comparison::add_nearest(Range rows, Range columns, std::size_t k, float radius, bool prunes,
                             std::span<std::vector<kernels::Hit>> hits,
                             SearchSummary& summary) const {
  const std::vector<float> limits = limits_of(hits, k, radius);
  try {
    const kernels::SearchResult found =
        prunes ? columns_.distance->nearest(tile(rows, columns), k, limits)
               : nearest_in(distances(rows, columns), k, limits);
    merge_hits(hits, found, columns.begin, k);
    summary.pairs += rows.size() * columns.size();
    summary.refined += found.refined;
    return columns_.pages->after_tile(rows_, *call_);
  } catch (const kernels::OutOfDeviceMemory&) {
    if (rows.size() * columns.size() == 1) throw;
    columns_.distance->leave_device();
  }
  if (should_split_rows(rows, columns)) {
    for (const Range half : halves(rows))
      add_nearest(half, columns, k, radius, prunes,
                  hits.subspan(half.begin - rows.begin, half.size()), summary);
  } else {
    for (const Range half : halves(columns))
      add_nearest(rows, half, k, radius, prunes, hits, summary);
  }
}

std::optional<kernels::SearchResult> Comparison::all_nearest(std::size_t k, float radius) const {
  try {
    auto found =
        columns_.distance->nearest_others(tile({0, rows_.size()}, {0, rows_.size()}), k, radius);
    for (std::uint32_t row = 0; found && row < rows_.size(); ++row) {
      found->hits[row].push_back({0, row});
      kernels::keep_nearest(found->hits[row], k);
    }
    return found;
  } catch (const kernels::OutOfDeviceMemory&) {
    columns_.distance->leave_device();
    return std::nullopt;
  }
}

void Comparison::overlap(std::size_t count, const std::function<void(std::size_t)>& work) const {
  share_out(count, hints_.calls, work);
}

}  // namespace shapedex
