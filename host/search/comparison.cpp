#include "host/search/comparison.h"

#include <fmt/format.h>

#include <atomic>
#include <numeric>

#include "host/recipe/features.h"
#include "host/schedule/workers.h"

namespace shapedex {
namespace {

// In the recipe's order whatever the request's, since the order of a float sum shows in its bits.
std::vector<std::size_t> chosen_channels(const Recipe& recipe, const Metric& metric) {
  std::vector<std::string> names;
  std::vector<std::size_t> chosen;
  for (const Channel& channel : recipe.channels) {
    if (metric.channels.empty() ||
        std::count(metric.channels.begin(), metric.channels.end(), channel.name) > 0) {
      chosen.push_back(names.size());
    }
    names.push_back(channel.name);
  }
  for (const std::string& name : metric.channels) {
    if (std::count(names.begin(), names.end(), name) > 0) continue;
    throw UsageError(
        fmt::format("the index has no channel '{}'; it has: {}", name, fmt::join(names, ", ")));
  }
  return chosen;
}

std::array<Range, 2> halves(Range range) {
  const std::size_t middle = std::midpoint(range.begin, range.end);
  return {{{range.begin, middle}, {middle, range.end}}};
}

// A row costs a device more than a column does: a search keeps it under every transform.
bool should_split_rows(Range rows, Range columns) {
  return rows.size() > 1 && 16 * rows.size() >= columns.size();
}

}  // namespace

std::vector<Range> pieces(Range whole, std::size_t size) {
  std::vector<Range> result;
  for (std::size_t begin = whole.begin; begin < whole.end; begin += size) {
    result.push_back({begin, std::min(begin + size, whole.end)});
  }
  return result;
}

void require_same_recipe(const Index& a, const Index& b) {
  if (a.recipe() == b.recipe()) return;
  throw UsageError("indexes with different recipes cannot be compared: " +
                   difference(a.recipe(), b.recipe()));
}

// Some channels of a tile, as a back end takes them.
class Comparison::Tile {
 public:
  Tile(const Comparison& whole, std::span<const Source> sources, Range rows, Range columns) {
    for (const auto& [field, symmetry, unit] : sources) {
      const auto row_list = list(whole.rows_, field, rows);
      const bool is_diagonal = whole.is_symmetric() && rows == columns;
      channels.push_back({symmetry, unit, row_list,
                          is_diagonal ? row_list : list(whole.columns_, field, columns)});
    }
  }

  std::vector<kernels::MatchChannel> channels;

 private:
  kernels::DescriptorList list(const ModelList& models, std::size_t field, Range range) {
    auto& pointers = lists_.emplace_back(range.size());
    for (std::size_t i = 0; i < pointers.size(); ++i) {
      pointers[i] =
          reinterpret_cast<const std::uint16_t*>(models.field(field, range.begin + i).data());
    }
    return pointers;
  }

  std::deque<std::vector<const std::uint16_t*>> lists_;
};

Comparison::Comparison(const Encoder& encoder, const Metric& metric, ModelList rows,
                       ModelList columns, double work_share, Job& job)
    : rows_(rows), columns_(columns) {
  const auto identity = [this](std::size_t bins) {
    return &identities_.emplace_back(kernels::Symmetry::identity(bins));
  };
  double comparisons = 0;
  for (const std::size_t channel : chosen_channels(encoder.recipe(), metric)) {
    const kernels::Symmetry& all = encoder.symmetry(channel);
    const Source plain{Encoder::descriptor_field(channel), identity(all.bins),
                       encoder.unit(channel)};
    const std::size_t key_bytes = encoder.fields()[Encoder::bound_field(channel)].bytes;
    if (metric.invariant && key_bytes > 0) {
      exact_.push_back({plain.field, &all, plain.unit});
      bounds_.push_back({Encoder::bound_field(channel), identity(key_bytes / 2), plain.unit});
    } else {
      exact_.push_back(plain);
      bounds_.push_back(plain);
    }
    model_bytes_ += encoder.fields()[plain.field].bytes + key_bytes + 2 * sizeof(void*);
    comparisons += static_cast<double>(exact_.back().symmetry->table.size());
  }
  constexpr double kComparisonsPerCoreSecond = 2e11;
  const double pairs = static_cast<double>(rows.size()) * static_cast<double>(columns.size());
  backend_ = &job.backend(work_share * pairs * comparisons / kComparisonsPerCoreSecond);
  appetite_ = backend_->appetite();
  appetite_.calls = std::min<std::size_t>(appetite_.calls, job.threads());
  tile_memory_ = job.memory() / 2 / appetite_.calls;
}

std::size_t Comparison::tile_edge() const {
  std::size_t edge = 4 * appetite_.search_rows;
  while (edge > 1 && 2 * edge * (model_bytes_ + edge * sizeof(float)) > tile_memory_) edge /= 2;
  return edge;
}

void Comparison::finish_tile() const {
  if ((rows() + columns()) * model_bytes_ <= tile_memory_ / 2) return;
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
    return backend_->distances(Tile(*this, exact_, rows, columns).channels, out);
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
        backend_->nearest({Tile(*this, exact_, rows, columns).channels,
                           Tile(*this, bounds_, rows, columns).channels, k, limits});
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
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&] {
    for (std::size_t i = next++; i < count; i = next++) work(i);
  };
  run_workers(appetite_.calls, take_turns, [&] { next = count; });
}

}  // namespace shapedex
