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

}  // namespace

void require_same_recipe(const Index& a, const Index& b) {
  if (a.recipe() == b.recipe()) return;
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

kernels::SearchResult nearest_in(std::span<const float> tile, std::size_t k,
                                 std::span<const float> limits) {
  const std::size_t width = tile.size() / limits.size();
  kernels::SearchResult found{{}, tile.size()};
  std::vector<kernels::Hit> hits;
  for (std::size_t row = 0; row < limits.size(); ++row) {
    hits.clear();
    for (std::uint32_t column = 0; column < width; ++column) {
      const float distance = tile[row * width + column];
      if (distance <= limits[row]) hits.push_back({distance, column});
    }
    kernels::keep_nearest(hits, k);
    found.hits.push_back(hits);
  }
  return found;
}

Comparison::Comparison(const Encoder& encoder, const Metric& metric, ModelList rows,
                       ModelList columns, double work_share, Call& call)
    : rows_(rows), columns_(columns), terms_(encoder, metric), call_(&call) {
  const double pairs = static_cast<double>(rows.size()) * static_cast<double>(columns.size());
  backend_ = &call.backend(terms_.core_seconds(work_share * pairs));
  batch_hints_ = backend_->batch_hints();
  batch_hints_.calls = std::min<std::size_t>(batch_hints_.calls, call.threads());
  tile_memory_ = call.memory() / 2 / batch_hints_.calls;
  if (metric.shortlist)
    shortlisted_ = std::make_unique<ShortlistedTiles>(encoder, metric, rows, columns, call);
}

Comparison::~Comparison() = default;

bool Comparison::is_symmetric() const {
  return is_same_list(rows_, columns_) && !shortlisted_ &&
         (!terms_.contexts() || terms_.contexts()->is_symmetric());
}

Operands Comparison::operands(std::span<const Term> terms, Range rows, Range columns) const {
  return {terms, terms_.metric(), part_of(rows_, rows), part_of(columns_, columns)};
}

std::size_t Comparison::tile_edge() const {
  std::size_t edge = 4 * batch_hints_.search_rows;
  while (edge > 1 && 2 * edge * (model_bytes() + edge * sizeof(float)) > tile_memory_) edge /= 2;
  return edge;
}

void Comparison::finish_tile() const {
  rows_.require_readable();
  columns_.require_readable();
  if ((rows() + columns()) * model_bytes() <= tile_memory_ / 2) return;
  rows_.drop_pages();
  columns_.drop_pages();
}

std::vector<float> Comparison::distances(Range rows, Range columns) const {
  std::vector<float> values(rows.size() * columns.size());
  if (!values.empty() && !terms_.exact().empty()) fill(rows, columns, values);
  if (!values.empty() && terms_.contexts()) add_contexts(rows, columns, values);
  finish_tile();
  return values;
}

void Comparison::fill(Range rows, Range columns, std::span<float> out) const {
  try {
    return backend_->distances(operands(terms_.exact(), rows, columns).channels, out);
  } catch (const kernels::OutOfDeviceMemory&) {
    if (out.size() == 1) throw;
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

// A tile of these takes minutes, so it reports as it goes.
void Comparison::add_contexts(Range rows, Range columns, std::span<float> out) const {
  const ContextTerm& term = *terms_.contexts();
  const std::uint64_t total =
      rows_.size() * (shortlisted_ ? shortlisted_->size() : columns_.size());
  const auto report = [&](std::size_t pairs) {
    call_->report({"matches", std::min<std::uint64_t>(matched_ += pairs, total), total});
  };
  if (shortlisted_) {
    ContextTerm::Batch batch(term, *backend_, rows_, columns_, report);
    shortlisted_->add_to(out, rows, columns, term, batch);
  } else {
    term.add_to(out, *backend_, part_of(rows_, rows), part_of(columns_, columns), report);
  }
}

kernels::SearchResult Comparison::nearest(Range rows, Range columns, std::size_t k,
                                          std::span<const float> limits) const {
  if (!terms_.contexts()) {
    return nearest_by_channels(*backend_, terms_, part_of(rows_, rows), part_of(columns_, columns),
                               k, limits);
  }
  return nearest_in(distances(rows, columns), k, limits);
}

void Comparison::add_nearest(Range rows, Range columns, std::size_t k, float radius,
                             std::span<std::vector<kernels::Hit>> hits,
                             SearchSummary& summary) const {
  std::vector<float> limits;
  for (const auto& so_far : hits)
    limits.push_back(so_far.size() == k ? so_far.back().distance : radius);
  try {
    const kernels::SearchResult found = nearest(rows, columns, k, limits);
    for (std::size_t row = 0; row < hits.size(); ++row) {
      std::vector<kernels::Hit>& all = hits[row];
      const auto earlier = static_cast<std::ptrdiff_t>(all.size());
      for (const auto [distance, column] : found.hits[row])
        all.push_back({distance, static_cast<std::uint32_t>(columns.begin + column)});
      std::inplace_merge(all.begin(), all.begin() + earlier, all.end());
      all.resize(std::min(k, all.size()));
    }
    summary.pairs += rows.size() * columns.size();
    summary.refined += found.refined;
    return finish_tile();
  } catch (const kernels::OutOfDeviceMemory&) {
    if (rows.size() * columns.size() == 1) throw;
  }
  if (should_split_rows(rows, columns)) {
    for (const Range half : halves(rows))
      add_nearest(half, columns, k, radius, hits.subspan(half.begin - rows.begin, half.size()),
                  summary);
  } else {
    for (const Range half : halves(columns)) add_nearest(rows, half, k, radius, hits, summary);
  }
}

void Comparison::overlap(std::size_t count, const std::function<void(std::size_t)>& work) const {
  share_out(count, batch_hints_.calls, work);
}

}  // namespace shapedex
