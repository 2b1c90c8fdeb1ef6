#include "kernels/cpu/nearest.h"

#include <sys/mman.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <memory>
#include <numeric>

#include "kernels/cpu/distances.h"
#include "kernels/cpu/refiner.h"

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

void refine(std::span<const Hit> candidates, Refiner& refiner, Shortlist& nearest) {
  for (std::size_t next = 0; next < candidates.size();) {
    std::array<Hit, Refiner::kMostCandidates> group;
    std::size_t count = 0;
    for (; next < candidates.size() && count < group.size(); ++next) {
      group[count] = candidates[next];
      count += nearest.admits(candidates[next]) ? 1 : 0;
    }
    refiner.refine(std::span(group).first(count), nearest.threshold());
    for (std::size_t i = 0; i < count; ++i) nearest.offer(group[i]);
  }
}

// The threshold falls as soon in this order as in a sorted one, which costs ten times as much.
std::vector<Hit> roughly_sorted(std::span<const Hit> hits, float least, float most) {
  constexpr std::size_t kBuckets = 64;
  const double scale = most > least ? (kBuckets - 1) / (static_cast<double>(most) - least) : 0;
  const auto bucket_of = [&](Hit hit) {
    return static_cast<std::size_t>((hit.distance - least) * scale);
  };
  std::array<std::uint32_t, kBuckets + 1> starts{};
  for (const Hit hit : hits) ++starts[bucket_of(hit) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Hit> sorted(hits.size());
  for (const Hit hit : hits) sorted[starts[bucket_of(hit)]++] = hit;
  return sorted;
}

std::vector<Hit> search_row(const Search& search, std::size_t row, std::span<const float> bounds,
                            Refiner& refiner) {
  // The k least bounds give a threshold close to the last one before any other is looked at.
  Shortlist least(search.k, search.limits[row]);
  scan(
      bounds, [&] { return least.threshold(); }, [&](Hit hit) { least.offer(hit); });
  const std::vector<Hit> first = least.take_sorted();
  if (first.empty()) return {};
  refiner.start_row(row);
  Shortlist nearest(search.k, search.limits[row]);
  refine(first, refiner, nearest);

  std::vector<Hit> rest;
  scan(
      bounds, [&] { return nearest.threshold(); },
      [&](Hit hit) {
        if (first.back() < hit && nearest.admits(hit)) rest.push_back(hit);
      });
  refine(roughly_sorted(rest, first.back().distance, nearest.threshold()), refiner, nearest);
  return nearest.take_sorted();
}

// Faulting in small pages would cost a third as much as computing the bounds. It is only a hint.
void prefer_huge_pages(std::span<float> values) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  void* start = values.data();
  std::size_t bytes = values.size_bytes();
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr)
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace

SearchResult nearest(const MatchKernels& simd, const Search& search, const ColumnChecks& checks) {
  const std::size_t rows = search.limits.size();
  const std::size_t columns = search.channels.front().columns.size();
  const auto storage = std::make_unique_for_overwrite<float[]>(rows * columns);
  const std::span bounds(storage.get(), rows * columns);
  prefer_huge_pages(bounds);
  distances(simd, search.bounds, Precision::kLowerBound, bounds, checks.bounds);

  std::vector<std::vector<Hit>> hits(rows);
  tbb::enumerable_thread_specific<Refiner> refiners(
      [&] { return Refiner(simd, search, checks.channels); });
  tbb::parallel_for(std::size_t{0}, rows, [&](std::size_t row) {
    hits[row] = search_row(search, row, bounds.subspan(row * columns, columns), refiners.local());
  });
  std::uint64_t refined = 0;
  for (const Refiner& refiner : refiners) refined += refiner.refined();
  return {std::move(hits), refined};
}

}  // namespace shapedex::kernels::cpu
