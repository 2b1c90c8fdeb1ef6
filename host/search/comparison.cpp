#include "host/search/comparison.h"

#include <numeric>

#include "host/recipe/features.h"
#include "host/schedule/workers.h"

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

Comparison::Comparison(const Encoder& encoder, const Metric& metric, ModelList rows,
                       ModelList columns, double work_share, Job& job)
    : rows_(rows), columns_(columns), terms_(encoder, metric) {
  const double pairs = static_cast<double>(rows.size()) * static_cast<double>(columns.size());
  backend_ = &job.backend(terms_.core_seconds(work_share * pairs));
  appetite_ = backend_->appetite();
  appetite_.calls = std::min<std::size_t>(appetite_.calls, job.threads());
  tile_memory_ = job.memory() / 2 / appetite_.calls;
}

Operands Comparison::operands(std::span<const Term> terms, Range rows, Range columns) const {
  return {terms, terms_.metric(), part_of(rows_, rows), part_of(columns_, columns)};
}

std::size_t Comparison::tile_edge() const {
  std::size_t edge = 4 * appetite_.search_rows;
  while (edge > 1 && 2 * edge * (model_bytes() + edge * sizeof(float)) > tile_memory_) edge /= 2;
  return edge;
}

void Comparison::finish_tile() const {
  if ((rows() + columns()) * model_bytes() <= tile_memory_ / 2) return;
  rows_.drop_pages();
  columns_.drop_pages();
}

std::vector<float> Comparison::distances(Range rows, Range columns) const {
  std::vector<float> values(rows.size() * columns.size());
  if (!values.empty()) fill(rows, columns, values);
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
    const std::vector<float> part = distances(rows, half);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      std::copy_n(&part[row * half.size()], half.size(),
                  &out[row * columns.size() + half.begin - columns.begin]);
    }
  }
}

void Comparison::add_nearest(Range rows, Range columns, std::size_t k, float radius,
                             std::span<std::vector<kernels::Hit>> hits,
                             SearchSummary& summary) const {
  std::vector<float> limits;
  for (const auto& so_far : hits)
    limits.push_back(so_far.size() == k ? so_far.back().distance : radius);
  try {
    const kernels::SearchResult found =
        backend_->nearest({operands(terms_.exact(), rows, columns).channels,
                           operands(terms_.bounds(), rows, columns).channels, k, limits});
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
  share_out(count, appetite_.calls, work);
}

}  // namespace shapedex
