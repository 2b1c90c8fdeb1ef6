#include "kernels/code/shortlists.h"

#include <tbb/parallel_for.h>

#include <algorithm>

namespace shapedex::kernels::code {
namespace {

// The least square whose distance is beyond a limit.
std::int32_t first_square_beyond(float scale, float limit) {
  std::int32_t within = 0;  // How many squares are within it. None reaches 2^30.
  for (std::int32_t step = 1 << 29; step > 0; step /= 2)
    within += math::code_distance(scale, within + step - 1) <= limit ? step : 0;
  return within;
}

}  // namespace

Shortlists::Shortlists(float scale, std::size_t k, std::span<const float> limits)
    : scale_(scale), k_(k), bounds_(limits.size()), heaps_(limits.size()) {
  Key bound = 0;
  for (std::size_t list = 0; list < limits.size(); ++list) {
    if (list == 0 || limits[list] != limits[list - 1])
      bound = math::code_key(first_square_beyond(scale, limits[list]), 0);
    bounds_[list].store(bound, std::memory_order_relaxed);
  }
}

void Shortlists::insert(std::size_t list, Key key) {
  constexpr std::size_t kFirstRoom = 16;
  const std::lock_guard lock(mutexes_[list % mutexes_.size()]);
  if (key >= bound(list)) return;
  std::vector<Key>& heap = heaps_[list];
  heap.reserve(std::min(k_, kFirstRoom));
  if (heap.size() == k_) {
    std::ranges::pop_heap(heap);
    heap.pop_back();
  }
  heap.push_back(key);
  std::ranges::push_heap(heap);
  if (heap.size() == k_) bounds_[list].store(heap.front(), std::memory_order_relaxed);
}

void Shortlists::merge(std::size_t first, std::span<const Key> keys) {
  tbb::parallel_for(std::size_t{0}, keys.size() / k_, [&](std::size_t i) {
    for (const Key key : keys.subspan(i * k_, k_)) offer(first + i, key);
  });
}

std::vector<std::vector<Hit>> Shortlists::take() {
  std::vector<std::vector<Hit>> hits(heaps_.size());
  tbb::parallel_for(std::size_t{0}, hits.size(), [&](std::size_t list) {
    const std::vector<Key> keys = std::move(heaps_[list]);
    hits[list].reserve(keys.size());
    for (const Key key : keys) {
      hits[list].push_back(
          {math::code_distance(scale_, math::square_of(key)), static_cast<std::uint32_t>(key)});
    }
    keep_nearest(hits[list], k_);
  });
  return hits;
}

}  // namespace shapedex::kernels::code
