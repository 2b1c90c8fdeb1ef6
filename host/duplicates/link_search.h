// One shape's search, among its candidates, for a copy or a changed version. It ends with a few
// links at most, so checks and rows grow in proportion to the shapes, however many are alike.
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
    /// The mirror image of the shape before it, and checked only if that turned out to be mirrored.
    bool is_mirror_group = false;
  };

  Side side = Side::kB;
  std::uint32_t shape = 0;
  std::vector<Check> to_check{};  ///< Of the other side, the likeliest first.
  bool wants_changes = true;      ///< Also changed versions that no group may hold.
  /// The best pair so far. In falling order: one that a group may hold, a mirror image of the same
  /// size, any other copy, and the least changed version. Otherwise the first found stays.
  std::optional<Link> link{};
  /// Pairs that get a row besides `link`: changed versions, unless `link` is a copy in a group, and
  /// a copy that a changed version in a group displaced.
  std::vector<Link> further{};
  std::vector<std::uint32_t> checked{};

  [[nodiscard]] Side other_side() const { return side == Side::kA ? Side::kB : Side::kA; }
  [[nodiscard]] bool is_grouped(const DuplicateRequest& request) const {
    return link && may_group(link->pair, request);
  }

  /// Verifies `to_check` in order, less those that are `checked`, until too many have failed.
  void run(const ShapeOf& shape_of, Verifier& verifier);
  void offer(const Link& found, const DuplicateRequest& request);
};

}  // namespace shapedex::duplicates
