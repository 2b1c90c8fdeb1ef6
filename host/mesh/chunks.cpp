#include "host/mesh/chunks.h"

#include <tbb/global_control.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <vector>

namespace shapedex {

std::size_t threads_for(std::size_t bytes) {
  constexpr std::size_t kLeastBytesEach = 2 << 20;  // About a millisecond's work.
  constexpr std::size_t kMostThreads = 8;           // The steps in order keep no more busy.
  if (bytes < 2 * kLeastBytesEach) return 1;
  return std::min(
      {bytes / kLeastBytesEach, kMostThreads,
       static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()),
       tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism)});
}

std::size_t run_chunks(std::size_t threads, const ChunkSteps& steps) {
  std::size_t kept = 0;
  if (threads == 1) {
    for (Chunk chunk; (chunk = {kept, steps.cut(kept)}).end != kept; kept = chunk.end) {
      steps.work(chunk);
      if (!steps.keep(chunk)) break;
    }
    return kept;
  }
  const std::size_t slots = slots_for(threads);
  Chunk last;
  std::atomic<bool> is_over = false;
  const auto cut = [&](tbb::flow_control& control) {
    last = {last.end, is_over ? last.end : steps.cut(last.end), (last.slot + 1) % slots};
    if (last.begin == last.end) control.stop();
    return last;
  };
  const auto work = [&](Chunk chunk) {
    if (!is_over) steps.work(chunk);
    return chunk;
  };
  const auto keep = [&](Chunk chunk) {
    is_over = is_over || !steps.keep(chunk);
    if (!is_over) kept = chunk.end;
  };
  // The waiting thread takes up no other file, and no failure elsewhere cancels this one half made.
  tbb::this_task_arena::isolate([&] {
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_pipeline(
        slots,
        tbb::make_filter<void, Chunk>(tbb::filter_mode::serial_in_order, cut) &
            tbb::make_filter<Chunk, Chunk>(tbb::filter_mode::parallel, work) &
            tbb::make_filter<Chunk, void>(tbb::filter_mode::serial_in_order, keep),
        context);
  });
  return kept;
}

void fault_in(std::size_t threads, void* memory, std::size_t bytes) {
  constexpr std::size_t kPage = 4096;
  constexpr std::size_t kHugePage = 2 << 20;
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(memory) % kPage;
  if (threads == 1 || bytes < kHugePage) return;
  char* const first = static_cast<char*>(memory) + lead;
  const auto cut = [&](std::size_t begin) {
    const std::size_t used = reinterpret_cast<std::uintptr_t>(first + begin) % kHugePage;
    return std::min(begin + kHugePage - used, bytes - lead);
  };
  run_chunks(threads, {cut, [&](const Chunk& chunk) {  // Only a hint.
                         madvise(first + chunk.begin, chunk.end - chunk.begin, MADV_POPULATE_WRITE);
                       }});
}

std::size_t find_in_chunks(std::size_t threads, std::size_t from, std::size_t count,
                           const std::function<std::size_t(std::size_t, std::size_t)>& find) {
  // Most searches end at once.
  const std::size_t rest = threads == 1 ? count : std::min(from + kChunkItems, count);
  std::size_t first = find(from, rest);
  if (first < rest || rest == count) return first;
  std::vector<std::size_t> found(slots_for(threads));
  run_chunks(threads, {even_cuts(count - rest),
                       [&](const Chunk& chunk) {
                         found[chunk.slot] = find(rest + chunk.begin, rest + chunk.end);
                       },
                       [&](const Chunk& chunk) {
                         first = found[chunk.slot];
                         return first == rest + chunk.end;
                       }});
  return first;
}

}  // namespace shapedex
