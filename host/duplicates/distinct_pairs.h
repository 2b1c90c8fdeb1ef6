// Pairs that a person has marked as "not the same". They are kept by content hash in a text file
// beside the index, so they outlast renamed files and a rebuilt index.
#pragma once

#include <array>
#include <set>
#include <span>
#include <string>

#include "host/store/snapshot.h"

namespace shapedex::duplicates {

class DistinctPairs {
 public:
  using Pair = std::array<ContentHash, 2>;

  /// Throws a DataError if the file is damaged.
  explicit DistinctPairs(const Snapshot& snapshot);

  /// Adds the pairs to the index's file, or else takes them out.
  static void mark(const Snapshot& snapshot, std::span<const Pair> pairs, bool are_distinct);

  [[nodiscard]] bool contains(const ContentHash& a, const ContentHash& b) const;
  [[nodiscard]] const std::set<Pair>& all() const { return pairs_; }
  /// A line to each pair.
  [[nodiscard]] std::string text() const;

 private:
  std::set<Pair> pairs_;  // The lesser hash first.
};

/// 32 hexadecimal digits.
std::string hash_text(const ContentHash& hash);

}  // namespace shapedex::duplicates
