// The multi-step query of Körtgen et al. 2003, section 5.1: a cheap distance picks each query's
// candidates, and only those are matched by shape contexts.
#pragma once

#include <mutex>
#include <vector>

#include "host/search/comparison.h"

namespace shapedex {

/// The distance that a metric's shortlist goes by. Throws a UsageError for an unsound shortlist.
Metric shortlisting_metric(const Recipe& recipe, const Metric& metric);

/// Where the rows are the columns, each has a further place for itself.
std::size_t shortlist_size(const Shortlist& shortlist, const ModelList& rows,
                           const ModelList& columns);

/// The shape-context term of a whole matrix under a shortlist.
class ShortlistedTiles {
 public:
  ShortlistedTiles(const Encoder& encoder, const Metric& metric, ModelList rows, ModelList columns,
                   Call& call);

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Adds the term to the shortlisted pairs of a tile. Any other gets the most that the term could
  /// be, plus the shortlist's distance, so that it ranks behind them and in the shortlist's order.
  void add_to(std::span<float> tile, Range rows, Range columns, const ContextTerm& term,
              ContextTerm::Batch& batch);

 private:
  void find_last_places();

  const Encoder* encoder_;
  Metric metric_;
  ModelList rows_, columns_;
  Call* call_;
  std::size_t size_;
  Comparison rough_;
  std::mutex mutex_;
  std::vector<kernels::Hit> last_places_;  // Of each row, if a tile has needed them.
};

}  // namespace shapedex
