// Takes the shapes by rank. Each joins the group of a representative that it matches, or else is a
// representative itself, and may link to scaled, mirrored or changed versions.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "host/duplicates/candidates.h"
#include "host/duplicates/checker.h"

namespace shapedex::duplicates {

class Grouping {
 public:
  Grouping(const Stock& stock, const Candidates& candidates, Checker& checker, bool wants_changes);

  [[nodiscard]] std::uint32_t representative(std::uint32_t shape) const {
    const std::optional<Link>& own = links_[shape];
    return own && may_group(own->pair, checker_.request()) ? own->other : shape;
  }
  [[nodiscard]] const std::optional<Link>& link(std::uint32_t shape) const { return links_[shape]; }
  [[nodiscard]] const std::multimap<std::uint32_t, Link>& further_links() const { return further_; }

 private:
  [[nodiscard]] Inquiry inquiry_for(std::uint32_t shape, std::vector<Candidate> near) const;
  [[nodiscard]] std::uint32_t prototype(std::uint32_t shape) const;
  /// The representative of which a representative is the mirror image.
  [[nodiscard]] std::optional<std::uint32_t> mirror_of(std::uint32_t shape) const;
  void record(const Inquiry& inquiry);
  void join_split_hands(const Stock& stock);
  void link_across_groups(const Stock& stock, const Candidates& candidates);

  Checker& checker_;
  std::vector<std::optional<Link>> links_;
  std::multimap<std::uint32_t, Link> further_;
  std::vector<std::optional<std::uint32_t>> other_hand_;  ///< Of each representative.
};

}  // namespace shapedex::duplicates
