#include "host/python/session.h"

#include <unistd.h>

#include <algorithm>

#include "host/io/packet.h"
#include "host/runtime/kept.h"

namespace shapedex::python {

Searcher KeptEngine::searcher(const Index& index, const Metric& metric) {
  // Enough to compare a few metrics in turn.
  constexpr std::size_t kMostSearchers = 4;
  const std::uint64_t wanted = Packer().put(&index.snapshot(), metric).hash();
  const auto found =
      std::ranges::find(searchers, wanted, [](const auto& one) { return one.first; });
  if (found == searchers.end()) {
    searchers.emplace_front(wanted, Searcher(index, metric, worker.engine()));
  } else {
    searchers.splice(searchers.begin(), searchers, found);
  }
  if (searchers.size() > kMostSearchers) searchers.pop_back();
  // What the others hold is missing from this one's budget.
  drop_searchers(1, worker.engine().memory() / 8);
  return searchers.front().second;
}

void KeptEngine::drop_searchers(std::size_t spared, std::uint64_t bytes) {
  while (searchers.size() > spared && !Reservation(worker.engine()).add_within(1, bytes))
    searchers.pop_back();
}

std::shared_ptr<KeptEngine> Session::engine_for(const Options& options) {
  // A forked process has none of its parent's threads.
  const std::uint64_t key =
      Packer().put(options.threads, options.memory, options.gpu, getpid()).hash();
  std::erase_if(engines, [&](const auto& kept) { return kept->key != key; });
  for (const auto& kept : engines) {
    // Calls at the same time share all cores, but each gets the threads that it asks for by number.
    if (options.threads == 0 || kept.use_count() == 1) return kept;
  }
  const Engine engine({.threads = options.threads, .memory = options.memory, .gpu = options.gpu});
  return engines.emplace_back(std::make_shared<KeptEngine>(KeptEngine{key, Worker(engine)}));
}

}  // namespace shapedex::python
