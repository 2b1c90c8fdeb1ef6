// The multi-step query of Körtgen et al. 2003, section 5.1: a cheap distance picks each query's
// candidates, and only those are matched by shape contexts.
#pragma once

#include <mutex>
#include <vector>

#include "host/search/comparison.h"

namespace shapedex {

/// Pairs to gather for one call of a back end.
inline constexpr std::size_t kShortlistedAtOnce = 1 << 14;

/// Under the metric that their shortlist goes by. Throws a UsageError for an unsound shortlist.
Columns shortlisting_columns(const Columns& columns);

/// Where the rows are the columns, each has a further place for itself.
std::size_t shortlist_size(const Shortlist& shortlist, const ModelList& rows,
                           const ModelList& columns);

/// A whole matrix under a shortlist.
class ShortlistedTiles {
 public:
  ShortlistedTiles(ModelList rows, const Columns& columns, Call& call);

  [[nodiscard]] std::size_t size() const { return size_; }

  /// `values` lack the slow terms. Shortlisted pairs get their whole distance. Any other gets the
  /// most that those terms could be, plus the shortlist's distance, so that it ranks behind them
  /// and in the shortlist's order.
  void complete(std::span<float> values, Range rows, Range columns, const Tile& tile);

 private:
  void find_last_places(Call& call);

  const Distance* distance_;
  std::size_t size_;
  Comparison rough_;
  std::mutex mutex_;
  std::vector<kernels::Hit> last_places_;  // Of each row, if a tile has needed them.
};

}  // namespace shapedex
