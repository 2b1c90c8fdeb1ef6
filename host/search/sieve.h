#pragma once

#include <optional>
#include <vector>

#include "host/search/groups.h"
#include "host/search/model_filter.h"
#include "kernels/backend.h"

namespace shapedex {

/// The entries of an index that have one descriptor and one size.
Groups exact_copies(const Snapshot& snapshot);

struct QuerySizes {
  Size own{};
  Size file{};  ///< The same, unless it is a part.
};

/// Takes from one query's hits those that it may not find. Their columns are an index's entries.
class Sieve {
 public:
  /// What all queries of a search share.
  struct Rules {
    const Listing& listing;
    const ModelFilter& filter;
    std::optional<double> size_within;
    double assumed_metres_per_unit;
    const Groups* copies;  ///< If they are folded.
    std::size_t k;
    float radius;
  };

  static constexpr std::uint32_t kOutsider = UINT32_MAX;

  /// `self` is the query's own entry.
  Sieve(const Rules& rules, const QuerySizes& query, std::uint32_t self);

  /// Any size, without `size_within`.
  [[nodiscard]] const SideRange& sides() const { return sides_; }
  [[nodiscard]] bool passes(std::uint32_t entry) const;
  /// Sorts them, and leaves at most k.
  void sift(std::vector<kernels::Hit>& hits) const;

 private:
  const Rules* rules_;
  Size file_size_;
  std::uint32_t self_;
  SideRange sides_;
};

}  // namespace shapedex
