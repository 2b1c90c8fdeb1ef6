// Each row's nearest columns, by pruning or from whole tiles, whichever is less work.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "host/search/comparison.h"

namespace shapedex {

/// About how much of a whole matrix's work is left by lower bounds, among related shapes.
inline constexpr double kPrunedWorkShare = 0.1;

/// Gets each row's hits, nearest first, in the order of the rows.
using HitSink = std::function<void(std::size_t row, std::span<const kernels::Hit>)>;

inline HitSink collect_into(std::vector<std::vector<kernels::Hit>>& lists) {
  return [&lists](std::size_t, std::span<const kernels::Hit> hits) {
    lists.emplace_back(hits.begin(), hits.end());
  };
}

inline void add_to(SearchSummary& total, const SearchSummary& part) {
  total.pairs += part.pairs;
  total.refined += part.refined;
}

/// The `k` nearest within `radius`. It chooses the call's device, if that is still open.
SearchSummary find_exactly(ModelList rows, const Columns& columns, std::size_t k, float radius,
                           const HitSink& sink, Call& call);

}  // namespace shapedex
