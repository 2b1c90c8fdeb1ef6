// Which candidates are checked, and what comes of it. Each shape ends with at most one link, so
// checks and rows grow in proportion to the shapes however many are alike.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "host/duplicates/candidates.h"
#include "host/duplicates/judge.h"

namespace shapedex::duplicates {

/// A verified pair, seen from one of its shapes.
struct Link {
  std::uint32_t other;
  DuplicatePair pair;
};

/// One shape's search for a link. It ends on the first pair that a group may hold, or when too
/// many have failed; until then it keeps the first that a group may not hold.
class Suitor {
 public:
  /// `other` numbers whichever of the two shapes is not the suitor's. Each is checked only once,
  /// and not at all if the pair is `known`. Returns the pair if it is new and within the tolerance.
  std::optional<DuplicatePair> consider(std::uint32_t other, const Shape& a, const Shape& b,
                                        Judge& judge, const DuplicatePair* known = nullptr);

  [[nodiscard]] bool is_grouped() const { return is_grouped_; }
  [[nodiscard]] const std::optional<Link>& link() const { return link_; }

 private:
  std::optional<Link> link_;
  bool is_grouped_ = false;
  int misses_ = 0;
  std::vector<std::uint32_t> tried_;
};

/// Takes the shapes by rank. Each joins the group of a representative that it matches, or else is
/// a representative itself, and may link to a scaled or mirrored one.
class Grouping {
 public:
  Grouping(std::span<const Shape> shapes, const Candidates& candidates, Judge& judge, Job& job);

  [[nodiscard]] std::uint32_t representative(std::uint32_t shape) const {
    return suitors_[shape].is_grouped() ? suitors_[shape].link()->other : shape;
  }
  [[nodiscard]] const std::optional<Link>& link(std::uint32_t shape) const {
    return suitors_[shape].link();
  }

 private:
  void search(std::uint32_t shape, std::span<const Candidate> candidates);
  void consider(std::uint32_t shape, std::uint32_t representative);
  void commit(std::uint32_t shape);
  [[nodiscard]] std::uint32_t prototype(std::uint32_t representative) const;
  [[nodiscard]] bool differs_only_in_hand(const DuplicatePair& pair) const;

  std::span<const Shape> shapes_;
  Judge& judge_;
  std::vector<Suitor> suitors_;
  std::vector<std::optional<std::uint32_t>> other_hand_;  ///< Of each representative.
};

}  // namespace shapedex::duplicates
