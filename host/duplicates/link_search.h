// One shape's search for a link to a copy or a changed version. It ends with a few links at most,
// so checks and rows grow in proportion to the shapes however many are alike.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "host/duplicates/verifier.h"

namespace shapedex::duplicates {

/// A verified pair, seen from one of its shapes.
struct Link {
  std::uint32_t other;
  DuplicatePair pair;
};

/// The place of a shape in a pair. Within one collection, both sides have the same shapes.
enum class Side { kA, kB };

using ShapeOf = std::function<const Shape&(Side, std::uint32_t)>;

struct LinkSearch {
  struct Check {
    std::uint32_t shape;
    /// Worth a check only if the one before it was a copy but for its hand.
    bool is_mirror_group = false;
  };

  Side side = Side::kB;
  std::uint32_t shape = 0;
  std::vector<Check> to_check;  ///< Of the other side, the likeliest first.
  bool wants_changes = true;    ///< Those that the request would not group.
  /// The first pair that a group may hold; else the first copy of one size; else the first copy;
  /// else the least changed version.
  std::optional<Link> link;
  /// Changed versions, unless `link` is in a group. And a copy that `link` displaced, as a
  /// changed version can if it may be grouped.
  std::vector<Link> further;
  std::vector<std::uint32_t> checked;

  [[nodiscard]] Side other_side() const { return side == Side::kA ? Side::kB : Side::kA; }
  [[nodiscard]] bool is_grouped(const DuplicateRequest& request) const {
    return link && may_group(link->pair, request);
  }

  /// Verifies `to_check` in order, less those that are `checked`, until too many have failed.
  void run(const ShapeOf& shape_of, Verifier& verifier);
  void offer(const Link& found, const DuplicateRequest& request);
};

}  // namespace shapedex::duplicates
