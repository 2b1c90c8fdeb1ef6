// One large mesh on several threads. Work is cut into chunks, and whatever depends on order is done
// in order, so that the result is the same on any number of threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>

#include "host/mesh/huge_pages.h"

namespace shapedex {

/// The threads of the caller's oneTBB arena that are worth using on an array of this size.
std::size_t threads_for(std::size_t bytes);

struct Chunk {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t slot = 0;  ///< Below `slots_for(threads)`, and no other unfinished chunk has it.
};

/// Enough that the others go on while one thread waits for a huge page.
inline std::size_t slots_for(std::size_t threads) { return threads == 1 ? 1 : 3 * threads; }

struct ChunkSteps {
  /// In order: the end of the chunk that begins there. An empty chunk ends the run.
  std::function<std::size_t(std::size_t begin)> cut;
  /// Side by side.
  std::function<void(const Chunk&)> work;
  /// In order. False ends the run, and the work on later chunks is dropped.
  std::function<bool(const Chunk&)> keep = [](const Chunk& /*chunk*/) { return true; };
};

/// Starts at 0, and returns the end of the last chunk that was kept.
std::size_t run_chunks(std::size_t threads, const ChunkSteps& steps);

/// Items to a chunk, so that those of any type stay in the second-level cache.
inline constexpr std::size_t kChunkItems = 1 << 14;

inline auto even_cuts(std::size_t count, std::size_t step = kChunkItems) {
  return [count, step](std::size_t begin) { return std::min(begin + step, count); };
}

/// The first place at or after `from` that `find(begin, end)` gives, or `count`. That returns `end`
/// if it finds none.
std::size_t find_in_chunks(std::size_t threads, std::size_t from, std::size_t count,
                           const std::function<std::size_t(std::size_t, std::size_t)>& find);

/// The first item at or after `from` that fails the test, or the number of items.
template <class Item, class Test>
std::size_t first_failing(std::span<const Item> items, std::size_t from, const Test& test) {
  return find_in_chunks(threads_for(items.size_bytes()), from, items.size(),
                        [&](std::size_t begin, std::size_t end) {
                          const Test own = test;  // Kept in registers.
                          while (begin < end && own(items[begin])) ++begin;
                          return begin;
                        });
}

/// Has several threads take the page faults of memory that is about to be filled in order.
void fault_in(std::size_t threads, void* memory, std::size_t bytes);

/// Gives an empty vector or string `count` items, and calls `fill(items, begin, end)` for each
/// chunk of them. Zeroing a chunk overlaps with filling others.
template <class Container, class Fill>
void grow_and_fill(std::size_t threads, Container& container, std::size_t count, const Fill& fill) {
  reserve_in_huge_pages(container, count);
  auto* const items = container.data();
  if (threads == 1) {
    container.resize(count);
    return fill(items, 0, count);
  }
  fault_in(threads, items, count * sizeof *items);
  const auto cut = [&](std::size_t begin) {
    container.resize(std::min(begin + (1 << 18) / sizeof *items, count));
    return container.size();
  };
  run_chunks(threads, {cut, [&](const Chunk& chunk) { fill(items, chunk.begin, chunk.end); }});
}

}  // namespace shapedex
