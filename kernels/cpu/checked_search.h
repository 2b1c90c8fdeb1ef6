// A search on the CPU leaves most exact descriptors unread, and reads the rest where they lie. So a
// caller who checks its data does best to check each part as the search comes to it.
#pragma once

#include <cstddef>
#include <functional>

#include "kernels/backend.h"

namespace shapedex::kernels::cpu {

/// Called, from any thread, for columns of a channel that a result depends on. It may throw.
using ColumnCheck = std::function<void(std::size_t channel, std::size_t first, std::size_t count)>;

struct ColumnChecks {
  ColumnCheck channels, bounds;  ///< For those of a Search. Either may be empty.
};

/// What the CPU back end offers besides.
class CheckedSearch {
 public:
  virtual ~CheckedSearch() = default;

  /// As Backend::nearest.
  virtual SearchResult checked_nearest(const Search& search, const ColumnChecks& checks) = 0;
};

}  // namespace shapedex::kernels::cpu
