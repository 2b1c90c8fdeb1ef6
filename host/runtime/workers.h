#pragma once

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <mutex>

namespace shapedex {

/// Runs `count` copies of `work` side by side. If one throws, `stop` asks the others to end, and
/// the exception is rethrown once they have. Left to oneTBB, it would cancel the parallel loops
/// inside them, which would then return half-made results as if they were whole.
template <class Work, class Stop>
void run_workers(std::size_t count, const Work& work, const Stop& stop) {
  std::once_flag first_failure;
  std::exception_ptr failure;
  tbb::parallel_for(
      std::size_t{0}, count,
      [&](std::size_t) {
        try {
          // While it waits for an inner loop, a thread must not start a second copy.
          tbb::this_task_arena::isolate(work);
        } catch (...) {
          std::call_once(first_failure, [&] { failure = std::current_exception(); });
          stop();
        }
      },
      tbb::simple_partitioner());
  if (failure) std::rethrow_exception(failure);
}

/// Calls `work(i)` for each i below `count`, on at most `workers` threads.
template <class Work>
void share_out(std::size_t count, std::size_t workers, const Work& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&] {
    for (std::size_t i = next++; i < count; i = next++) work(i);
  };
  run_workers(std::min(workers, count), take_turns, [&] { next = count; });
}

}  // namespace shapedex
