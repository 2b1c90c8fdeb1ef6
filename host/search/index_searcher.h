// Search in an index: its files and their parts, under a Filter, with copies folded or not.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "host/search/list_searcher.h"
#include "host/search/size_search.h"

namespace shapedex {

struct Queries {
  ModelList list;
  Range range;  ///< Those of the list that are asked about.
  /// By place in the list. It is not called if nothing depends on it.
  std::function<QuerySizes(std::size_t)> sizes_of;
  bool are_own = false;  ///< The list is the index's entries, each of which leaves itself out.
};

/// A filter that leaves few models gets a list of its own to search. Otherwise all are searched for
/// more than k, and the hits are sifted; queries that come short are then searched again. It keeps
/// the last filter's list, and several calls may use it at once.
class IndexSearcher {
 public:
  /// The snapshot must outlive it.
  IndexSearcher(const Snapshot& snapshot, const Metric& metric, const Call& call);

  [[nodiscard]] const ListSearcher& all() const { return all_; }

  void search(const Queries& queries, const Nearest& nearest, const NeighborSink& sink,
              Call& call) const;

  [[nodiscard]] std::vector<std::uint32_t> passing(const Filter& filter) const;
  [[nodiscard]] std::vector<std::uint32_t> copies_of(std::uint32_t entry,
                                                     const Filter& filter) const;

 private:
  struct Candidates;
  struct Restriction;
  class Round;

  [[nodiscard]] std::shared_ptr<const Restriction> restriction_for(const Filter& filter) const;
  const Candidates& candidates(const Restriction& restriction, bool folds, bool has_many_queries,
                               Call& call) const;
  [[nodiscard]] Columns plain_columns(ModelList models) const;
  [[nodiscard]] const Groups& copies() const;
  std::span<const BoxSides> sides(Call& call) const;

  const Snapshot* snapshot_;
  ListSearcher all_;
  Lazy<ListSearcher> all_plain_;  // If the metric re-ranks.
  Lazy<std::vector<BoxSides>> sides_;
  mutable std::once_flag copies_found_;
  mutable std::optional<Groups> copies_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Restriction> last_;
};

}  // namespace shapedex
