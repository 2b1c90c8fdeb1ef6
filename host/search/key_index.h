// Models with near keys, in about logarithmic time, from hnswlib's small-world graphs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "host/descriptor/key.h"
#include "host/runtime/call.h"
#include "host/search/groups.h"
#include "host/segments/page_budget.h"

namespace shapedex {

/// Its answers do not depend on the number of threads.
class KeyIndex {
 public:
  /// Throws a UsageError if it would not fit in the engine's memory.
  KeyIndex(InvariantKey key, const ModelList& models, PageBudget& pages, Call& call);
  ~KeyIndex();

  /// A key as the graphs hold it. The model need not be one of those indexed.
  using Point = std::vector<std::int16_t>;
  [[nodiscard]] Point point_of(const ModelList& models, std::size_t model) const;

  /// Of one of the indexed models, without working it out again.
  [[nodiscard]] Point indexed_point(std::size_t model) const;

  /// About `count` of the indexed models with the nearest keys, nearest first. It may be called
  /// from several threads at once.
  [[nodiscard]] std::vector<std::uint32_t> candidates(const Point& point, std::size_t count) const;

 private:
  class Shard;

  InvariantKey key_;
  Reservation memory_;
  std::size_t width_;
  std::optional<Groups> equal_keys_;
  std::vector<const std::int16_t*> points_;  // By group, inside the graphs.
  std::vector<std::unique_ptr<Shard>> shards_;
};

}  // namespace shapedex
