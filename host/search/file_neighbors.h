#pragma once

#include "host/search/list_searcher.h"
#include "host/store/snapshot.h"

namespace shapedex {

/// As `neighbors` against another index, with the parts of both left out.
inline void nearest_files(const Index& queries, const Index& index, std::size_t k,
                          const NeighborSink& sink, const Options& options) {
  require_same_recipe(queries, index);
  run_call(options, [&](Call& call) {
    ListSearcher({*index.snapshot().encoder, {}, index.snapshot().models(), call})
        .search(queries.snapshot().models(), {.k = k}, sink, call);
  });
}

}  // namespace shapedex
