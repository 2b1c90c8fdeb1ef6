// What an Index or a Dask worker keeps from one call to the next. The GIL guards it.
#pragma once

#include <list>
#include <memory>
#include <vector>

#include "shapedex/cluster.h"
#include "shapedex/searcher.h"

namespace shapedex::python {

/// An engine, and what has been prepared on it.
struct KeptEngine {
  Searcher searcher(const Index& index, const Metric& metric);
  /// Those used longest ago, until no more than `bytes` of the budget are reserved.
  void drop_searchers(std::size_t spared, std::uint64_t bytes);

  std::uint64_t key;
  Worker worker;
  std::list<std::pair<std::uint64_t, Searcher>> searchers{};  ///< The last used comes first.
};

struct Session {
  /// For the options' threads, memory and GPU. It replaces those for any others.
  std::shared_ptr<KeptEngine> engine_for(const Options& options);

  std::vector<std::shared_ptr<KeptEngine>> engines;
};

}  // namespace shapedex::python
