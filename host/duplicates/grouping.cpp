#include "host/duplicates/grouping.h"

#include <algorithm>

namespace shapedex::duplicates {
namespace {

// Sorts the shapes into levels, so that a shape's candidates are all in earlier ones. A level can
// then be verified in parallel, with the same result for any number of threads or machines.
std::vector<std::vector<std::uint32_t>> dependency_levels(const Candidates& candidates) {
  std::vector<std::vector<std::uint32_t>> levels;
  std::vector<std::uint32_t> depths(candidates.size());
  for (std::uint32_t shape = 0; shape < candidates.size(); ++shape) {
    if (candidates[shape].empty()) continue;
    for (const Candidate& candidate : candidates[shape])
      depths[shape] = std::max(depths[shape], depths[candidate.shape] + 1);
    if (levels.size() < depths[shape]) levels.emplace_back();
    levels[depths[shape] - 1].push_back(shape);
  }
  return levels;
}

struct ImpliedUnit {
  std::uint32_t member;
  double unit;  // Of the representative, in metres, if it is of this member's size.
};

// For each representative that declares no unit, the units that its members imply, in rank order.
std::map<std::uint32_t, std::vector<ImpliedUnit>> implied_units(
    const ShapeSet& set, const std::vector<std::optional<Link>>& links,
    const DuplicateRequest& request) {
  std::map<std::uint32_t, std::vector<ImpliedUnit>> units;
  for (std::uint32_t shape = 0; shape < links.size(); ++shape) {
    const std::optional<Link>& link = links[shape];
    if (!link || !may_group(link->pair, request)) continue;
    const Signature& a = set.shapes[link->other].signature;
    const Signature& b = set.shapes[shape].signature;
    if (a.info.metres_per_unit > 0 || b.info.metres_per_unit <= 0) continue;
    units[link->other].push_back({shape, inferred_unit(a, b, request)});
  }
  return units;
}

// A file without a unit fits both a part in inches and one with the same numbers in millimetres,
// but may represent only one size. The members of each other size get a group of their own.
void split_groups_by_unit(const ShapeSet& set, std::vector<std::optional<Link>>& links,
                          ParallelVerifier& verifier) {
  const DuplicateRequest& request = verifier.request();
  if (request.allow_scaled) return;
  std::vector<LinkSearch> searches;
  for (const auto& group : implied_units(set, links, request)) {
    double kept = group.second.front().unit;
    for (const ImpliedUnit& implied : group.second) {
      if (is_same_unit(implied.unit, request.assumed_metres_per_unit)) kept = implied.unit;
    }
    std::vector<ImpliedUnit> firsts;
    for (const ImpliedUnit& implied : group.second) {
      std::optional<Link>& link = links[implied.member];
      if (!link || is_same_unit(implied.unit, kept)) continue;
      link->pair.scale = kept / implied.unit;
      link->pair.kind = std::max(link->pair.kind, CopyKind::kScaled);
      const auto first = std::ranges::find_if(
          firsts, [&](const ImpliedUnit& other) { return is_same_unit(other.unit, implied.unit); });
      if (first == firsts.end()) {
        firsts.push_back(implied);
      } else {
        searches.push_back({.shape = implied.member, .to_check = {{first->member}}});
      }
    }
  }
  verifier.run(searches, set, set);
  for (const LinkSearch& search : searches) {
    if (search.is_grouped(request)) links[search.shape] = search.link;
  }
}

}  // namespace

Grouping::Grouping(const ShapeSet& set, const Candidates& candidates, ParallelVerifier& verifier,
                   bool wants_changes)
    : verifier_(verifier), links_(candidates.size()), mirror_group_(candidates.size()) {
  const auto levels = dependency_levels(candidates);
  for (const auto& level : levels) verifier.progress.total += level.size();
  for (const std::vector<std::uint32_t>& level : levels) {
    std::vector<LinkSearch> searches;
    for (const std::uint32_t shape : level)
      searches.emplace_back(search_for(shape, candidates[shape])).wants_changes = wants_changes;
    verifier.run(searches, set, set);
    for (const LinkSearch& search : searches) record(search);
  }
  merge_mirror_groups(set);
  split_groups_by_unit(set, links_, verifier);
  separate_distinct_members(set);
  if (wants_changes && verifier.request().allow_changed) link_across_groups(set, candidates);
}

// No key or signature tells mirror images apart, so each candidate's mirror group follows it.
LinkSearch Grouping::search_for(std::uint32_t shape, std::vector<Candidate> near) const {
  // One of another size goes first if it is far likelier, or look-alikes could crowd it out.
  const auto likeliest = std::ranges::min_element(near, {}, &Candidate::dissimilarity);
  if (2 * likeliest->dissimilarity < near[0].dissimilarity)
    std::rotate(near.begin(), likeliest, likeliest + 1);
  LinkSearch search{.shape = shape};
  for (const Candidate& candidate : near) {
    const std::uint32_t other = candidate.relation == Relation::kOtherSize
                                    ? original_of(candidate.shape)
                                    : representative(candidate.shape);
    const auto is_listed = [&](const LinkSearch::Check& p) {
      return p.shape == other && !p.is_mirror_group;
    };
    if (std::ranges::any_of(search.to_check, is_listed)) continue;
    search.to_check.push_back({other});
    if (const auto mirror = mirror_group_[other]; mirror && *mirror < shape)
      search.to_check.push_back({*mirror, true});
  }
  return search;
}

// Follows links between exact copies, so that all sizes of a part are listed beside one of them.
std::uint32_t Grouping::original_of(std::uint32_t shape) const {
  while (links_[shape] && links_[shape]->pair.kind != CopyKind::kChanged &&
         links_[shape]->pair.deviation <= kRoundingDeviation)
    shape = links_[shape]->other;
  return shape;
}

std::optional<std::uint32_t> Grouping::mirror_of(std::uint32_t shape) const {
  const std::optional<Link>& own = links_[shape];
  if (!own || !differs_only_by_mirror(own->pair, verifier_.request())) return std::nullopt;
  return own->other;
}

void Grouping::record(const LinkSearch& search) {
  links_[search.shape] = search.link;
  for (const Link& link : search.further) {
    // A change of one part is a change of its mirror image too, and that needs no second row.
    if (link.pair.kind != CopyKind::kChanged ||
        original_of(link.other) != original_of(search.link->other))
      further_.emplace(search.shape, link);
  }
  if (const auto mirror = mirror_of(search.shape)) {
    mirror_group_[search.shape] = mirror;
    mirror_group_[*mirror] = std::min(mirror_group_[*mirror].value_or(search.shape), search.shape);
  }
}

// Shapes in one level do not see each other, so several may each start a group for the same mirror
// image. Each such group joins the one of highest rank, if all of its members match that.
void Grouping::merge_mirror_groups(const ShapeSet& set) {
  std::vector<LinkSearch> searches;
  for (std::uint32_t shape = 0; shape < links_.size(); ++shape) {
    const std::uint32_t own = representative(shape);
    const std::optional<std::uint32_t> mirror = mirror_of(own);
    if (!mirror || *mirror_group_[*mirror] >= own) continue;
    searches.push_back({.shape = shape, .to_check = {{*mirror_group_[*mirror]}}});
  }
  verifier_.run(searches, set, set);

  std::map<std::uint32_t, std::vector<const LinkSearch*>> groups;
  for (const LinkSearch& search : searches) groups[representative(search.shape)].push_back(&search);
  for (const auto& [own, members] : groups) {
    const auto matches = [&](const LinkSearch* member) {
      return member->is_grouped(verifier_.request()) &&
             representative(member->link->other) == member->link->other;
    };
    if (!std::ranges::all_of(members, matches)) continue;
    for (const LinkSearch* member : members) links_[member->shape] = member->link;
  }
}

// Two shapes that are marked as not the same may both match a third. Nothing says which of them it
// could replace, so both leave its group.
void Grouping::separate_distinct_members(const ShapeSet& set) {
  if (set.distinct.all().empty()) return;
  std::map<ContentHash, std::uint32_t> members;
  for (std::uint32_t shape = 0; shape < links_.size(); ++shape) {
    if (representative(shape) != shape) members[set.shapes[shape].contents] = shape;
  }
  std::vector<std::uint32_t> leaving;
  for (const auto& [first, second] : set.distinct.all()) {
    if (members.contains(first) && members.contains(second) &&
        representative(members[first]) == representative(members[second]))
      leaving.insert(leaving.end(), {members[first], members[second]});
  }
  for (const std::uint32_t shape : leaving) links_[shape].reset();
}

// The edge of a group of changed versions may run between a model and its closest copy. Such a pair
// gets a row without a group.
void Grouping::link_across_groups(const ShapeSet& set, const Candidates& candidates) {
  constexpr std::size_t kLikeliest = 4;
  std::vector<LinkSearch> searches;
  for (std::uint32_t shape = 0; shape < links_.size(); ++shape) {
    const std::uint32_t own = representative(shape);
    if (own != shape && links_[shape]->pair.kind != CopyKind::kChanged) continue;
    const std::span near = candidates[shape];
    for (const Candidate& candidate : near.first(std::min(kLikeliest, near.size()))) {
      const std::uint32_t other = representative(candidate.shape);
      const bool was_checked = own == shape && other == candidate.shape;
      if (other == own || was_checked || candidate.relation != Relation::kClose) continue;
      searches.push_back({.shape = shape, .to_check = {{candidate.shape}}, .wants_changes = false});
    }
  }
  verifier_.run(searches, set, set);

  std::map<std::uint32_t, Link> closest;
  for (const LinkSearch& search : searches) {
    if (!search.is_grouped(verifier_.request())) continue;
    Link& known = closest.try_emplace(search.shape, *search.link).first->second;
    if (search.link->pair.deviation < known.pair.deviation) known = *search.link;
  }
  for (const auto& [shape, link] : closest) {
    const auto is_same = [other = link.other](const auto& row) {
      return row.second.other == other;
    };
    const auto [first, end] = further_.equal_range(shape);
    const bool is_closer =
        representative(shape) == shape || link.pair.deviation < links_[shape]->pair.deviation;
    if (is_closer && std::none_of(first, end, is_same)) further_.emplace(shape, link);
  }
}

}  // namespace shapedex::duplicates
