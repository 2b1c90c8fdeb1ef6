#include "kernels/cpu/nearest.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <memory>

#include "kernels/cpu/distances.h"

namespace shapedex::kernels::cpu {
namespace {

// The k nearest hits so far, and the distance that another has to reach.
class Shortlist {
 public:
  Shortlist(std::size_t k, float limit) : k_(k), threshold_(limit) {}

  [[nodiscard]] float threshold() const { return threshold_; }

  // Also true of a bound whose exact distance might be admitted. Many equal models stop here.
  [[nodiscard]] bool admits(Hit hit) const {
    return heap_.size() == k_ ? hit < heap_.front() : hit.distance <= threshold_;
  }

  void offer(Hit hit) {
    if (!admits(hit)) return;
    heap_.push_back(hit);
    std::push_heap(heap_.begin(), heap_.end());
    if (heap_.size() > k_) {
      std::pop_heap(heap_.begin(), heap_.end());
      heap_.pop_back();
    }
    if (heap_.size() == k_) threshold_ = heap_.front().distance;
  }

  std::vector<Hit> take_sorted() {
    std::sort_heap(heap_.begin(), heap_.end());
    return std::move(heap_);
  }

 private:
  std::size_t k_;
  float threshold_;
  std::vector<Hit> heap_;
};

// Calls `visit(hit)` for at least the values within `threshold()`, which may fall on the way.
template <class Threshold, class Visit>
void scan(std::span<const float> values, const Threshold& threshold, const Visit& visit) {
  constexpr std::size_t kRun = 32;  // Most runs hold nothing, which vector code finds out quickly.
  for (std::size_t first = 0; first < values.size(); first += kRun) {
    const float limit = threshold();
    if (first + kRun <= values.size()) {
      int within = 0;
      for (std::size_t i = 0; i < kRun; ++i) within += values[first + i] <= limit ? 1 : 0;
      if (within == 0) continue;
    }
    for (std::size_t i = first; i < std::min(first + kRun, values.size()); ++i) {
      if (values[i] <= limit) visit(Hit{values[i], static_cast<std::uint32_t>(i)});
    }
  }
}

// Searches one row after another, reusing its buffers.
class RowSearch {
 public:
  RowSearch(const SimdKernels& simd, const Search& search)
      : simd_(&simd),
        search_(&search),
        exact_(search.channels.size()),
        bounds_(search.bounds.size()) {}

  std::vector<Hit> run(std::size_t row, std::span<const float> bounds) {
    // The k least bounds give a threshold close to the last one before any other is looked at.
    Shortlist least(search_->k, search_->limits[row]);
    scan(
        bounds, [&] { return least.threshold(); }, [&](Hit hit) { least.offer(hit); });
    const std::vector<Hit> first = least.take_sorted();
    if (first.empty()) return {};
    for (std::size_t c = 0; c < exact_.size(); ++c) {
      exact_[c].assign(*search_->channels[c].symmetry, search_->channels[c].rows[row]);
      bounds_[c].assign(*search_->bounds[c].symmetry, search_->bounds[c].rows[row]);
    }
    Shortlist nearest(search_->k, search_->limits[row]);
    refine(first, nearest);

    std::vector<Hit> rest;
    scan(
        bounds, [&] { return nearest.threshold(); },
        [&](Hit hit) {
          if (first.back() < hit && nearest.admits(hit)) rest.push_back(hit);
        });
    std::sort(rest.begin(), rest.end());
    refine(rest, nearest);
    return nearest.take_sorted();
  }

  [[nodiscard]] std::uint64_t refined() const { return refined_; }

 private:
  void refine(std::span<const Hit> by_bound, Shortlist& nearest) {
    constexpr std::size_t kGroup = 32;  // Fills register tiles, yet follows the threshold closely.
    for (std::size_t next = 0; next < by_bound.size();) {
      columns_.clear();
      for (; next < by_bound.size() && columns_.size() < kGroup; ++next) {
        if (nearest.admits(by_bound[next])) columns_.push_back(by_bound[next].column);
      }
      refined_ += columns_.size();
      distances_.assign(columns_.size(), 0);
      for (std::size_t c = 0; c < exact_.size(); ++c) {
        if (c > 0 && exact_[c].transforms > 1) drop_hopeless(c, nearest.threshold());
        add(exact_[c], search_->channels[c], distances_);
      }
      for (std::size_t i = 0; i < columns_.size(); ++i) nearest.offer({distances_[i], columns_[i]});
    }
  }

  // Exact channels so far plus bounds for the rest, added in the same order, are still a bound.
  void drop_hopeless(std::size_t next_channel, float threshold) {
    estimates_ = distances_;
    for (std::size_t c = next_channel; c < bounds_.size(); ++c)
      add(bounds_[c], search_->bounds[c], estimates_);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (estimates_[i] > threshold) continue;
      columns_[kept] = columns_[i];
      distances_[kept++] = distances_[i];
    }
    columns_.resize(kept);
    distances_.resize(kept);
  }

  void add(const PermutedRow& row, const MatchChannel& channel, std::vector<float>& to) {
    models_.clear();
    for (const std::uint32_t column : columns_) models_.push_back(channel.columns[column]);
    simd_->match_row(row, channel.unit, models_, to.data());
  }

  const SimdKernels* simd_;
  const Search* search_;
  std::vector<PermutedRow> exact_;
  std::vector<PermutedRow> bounds_;
  std::vector<std::uint32_t> columns_;
  std::vector<const std::uint16_t*> models_;
  std::vector<float> distances_;
  std::vector<float> estimates_;
  std::uint64_t refined_ = 0;
};

}  // namespace

SearchResult nearest(const SimdKernels& simd, const Search& search) {
  const std::size_t rows = search.limits.size();
  const std::size_t columns = search.channels.front().columns.size();
  const auto storage = std::make_unique_for_overwrite<float[]>(rows * columns);
  const std::span bounds(storage.get(), rows * columns);
  distances(simd, search.bounds, bounds);

  std::vector<std::vector<Hit>> hits(rows);
  std::atomic<std::uint64_t> refined = 0;
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, rows), [&](const auto& range) {
    RowSearch row_search(simd, search);
    for (std::size_t row = range.begin(); row < range.end(); ++row) {
      hits[row] = row_search.run(row, bounds.subspan(row * columns, columns));
    }
    refined += row_search.refined();
  });
  return {std::move(hits), refined};
}

}  // namespace shapedex::kernels::cpu
