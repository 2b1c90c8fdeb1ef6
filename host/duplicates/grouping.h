// Forms groups, taking the shapes in order of rank. A group's representative is the shape to keep.
// A shape joins the group of a representative that it matches, or else becomes a representative
// itself, and may then link to scaled, mirrored or changed versions.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "host/duplicates/candidates.h"
#include "host/duplicates/parallel_verifier.h"

namespace shapedex::duplicates {

class Grouping {
 public:
  Grouping(const ShapeSet& set, const Candidates& candidates, ParallelVerifier& verifier,
           bool wants_changes);

  [[nodiscard]] std::uint32_t representative(std::uint32_t shape) const {
    const std::optional<Link>& own = links_[shape];
    return own && may_group(own->pair, verifier_.request()) ? own->other : shape;
  }
  [[nodiscard]] const std::optional<Link>& link(std::uint32_t shape) const { return links_[shape]; }
  [[nodiscard]] const std::multimap<std::uint32_t, Link>& further_links() const { return further_; }

 private:
  [[nodiscard]] LinkSearch search_for(std::uint32_t shape, std::vector<Candidate> near) const;
  [[nodiscard]] std::uint32_t original_of(std::uint32_t shape) const;
  /// The representative of which a representative is the mirror image.
  [[nodiscard]] std::optional<std::uint32_t> mirror_of(std::uint32_t shape) const;
  void record(const LinkSearch& search);
  void merge_mirror_groups(const ShapeSet& set);
  void separate_distinct_members(const ShapeSet& set);
  void link_across_groups(const ShapeSet& set, const Candidates& candidates);

  ParallelVerifier& verifier_;
  std::vector<std::optional<Link>> links_;
  std::multimap<std::uint32_t, Link> further_;
  std::vector<std::optional<std::uint32_t>>
      mirror_group_;  ///< By representative: that of its mirror image.
};

}  // namespace shapedex::duplicates
