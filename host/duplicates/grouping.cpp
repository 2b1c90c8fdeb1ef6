#include "host/duplicates/grouping.h"

#include <algorithm>

namespace shapedex::duplicates {
namespace {

// A shape waits only for its candidates. So each wave can be shared out among threads or machines,
// and the result is the same for any number of them.
std::vector<std::vector<std::uint32_t>> waves_of(const Candidates& candidates) {
  std::vector<std::vector<std::uint32_t>> waves;
  std::vector<std::uint32_t> depths(candidates.size());
  for (std::uint32_t shape = 0; shape < candidates.size(); ++shape) {
    if (candidates[shape].empty()) continue;
    for (const Candidate& candidate : candidates[shape])
      depths[shape] = std::max(depths[shape], depths[candidate.shape] + 1);
    if (waves.size() < depths[shape]) waves.emplace_back();
    waves[depths[shape] - 1].push_back(shape);
  }
  return waves;
}

struct Reading {
  std::uint32_t member;
  double unit;  // Of the representative, in metres, if it is of this member's size.
};

// By representative without a unit: what its members that have one make of it, in rank order.
std::map<std::uint32_t, std::vector<Reading>> readings_of(
    const Stock& stock, const std::vector<std::optional<Link>>& links,
    const DuplicateRequest& request) {
  std::map<std::uint32_t, std::vector<Reading>> readings;
  for (std::uint32_t shape = 0; shape < links.size(); ++shape) {
    const std::optional<Link>& link = links[shape];
    if (!link || !may_group(link->pair, request)) continue;
    const Gauge& a = stock.shapes[link->other].gauge;
    const Gauge& b = stock.shapes[shape].gauge;
    if (a.info.metres_per_unit > 0 || b.info.metres_per_unit <= 0) continue;
    readings[link->other].push_back({shape, unit_beside(a, b, request)});
  }
  return readings;
}

// A file without a unit fits both a part in inches and one with the same numbers in millimetres,
// but may represent only one size. The members of each other size get a group of their own.
void part_by_unit(const Stock& stock, std::vector<std::optional<Link>>& links, Checker& checker) {
  const DuplicateRequest& request = checker.request();
  if (request.allow_scaled) return;
  std::vector<Inquiry> inquiries;
  for (const auto& group : readings_of(stock, links, request)) {
    double kept = group.second.front().unit;
    for (const Reading& reading : group.second) {
      if (is_one_unit(reading.unit, request.assumed_metres_per_unit)) kept = reading.unit;
    }
    std::vector<Reading> firsts;
    for (const Reading& reading : group.second) {
      std::optional<Link>& link = links[reading.member];
      if (!link || is_one_unit(reading.unit, kept)) continue;
      link->pair.scale = kept / reading.unit;
      link->pair.kind = std::max(link->pair.kind, CopyKind::kScaled);
      const auto first = std::ranges::find_if(
          firsts, [&](const Reading& other) { return is_one_unit(other.unit, reading.unit); });
      if (first == firsts.end()) {
        firsts.push_back(reading);
        continue;
      }
      Inquiry& inquiry = inquiries.emplace_back();
      inquiry.shape = reading.member;
      inquiry.prospects.push_back({first->member});
    }
  }
  if (inquiries.empty()) return;
  checker.progress.total += inquiries.size();
  checker.pursue(inquiries, stock, stock);
  for (const Inquiry& inquiry : inquiries) {
    if (inquiry.is_grouped(request)) links[inquiry.shape] = inquiry.link;
  }
}

}  // namespace

Grouping::Grouping(const Stock& stock, const Candidates& candidates, Checker& checker,
                   bool wants_changes)
    : checker_(checker), links_(candidates.size()), other_hand_(candidates.size()) {
  const auto waves = waves_of(candidates);
  for (const auto& wave : waves) checker.progress.total += wave.size();
  for (const std::vector<std::uint32_t>& wave : waves) {
    std::vector<Inquiry> inquiries;
    for (const std::uint32_t shape : wave)
      inquiries.emplace_back(inquiry_for(shape, candidates[shape])).wants_changes = wants_changes;
    checker.pursue(inquiries, stock, stock);
    for (const Inquiry& inquiry : inquiries) record(inquiry);
  }
  join_split_hands(stock);
  part_by_unit(stock, links_, checker);
  if (wants_changes && checker.request().allow_changed) link_across_groups(stock, candidates);
}

// Neither keys nor gauges tell a left hand from a right, so all candidates may be of the wrong one.
Inquiry Grouping::inquiry_for(std::uint32_t shape, std::vector<Candidate> near) const {
  // One of another size goes first if it is far the likeliest, lest a look-alike hide it.
  const auto likeliest = std::ranges::min_element(near, {}, &Candidate::unlikeness);
  if (2 * likeliest->unlikeness < near[0].unlikeness)
    std::rotate(near.begin(), likeliest, likeliest + 1);
  Inquiry inquiry;
  inquiry.shape = shape;
  for (const Candidate& candidate : near) {
    const std::uint32_t other = candidate.relation == Relation::kOtherSize
                                    ? prototype(candidate.shape)
                                    : representative(candidate.shape);
    const auto is_listed = [&](const Inquiry::Prospect& p) {
      return p.shape == other && !p.is_other_hand;
    };
    if (std::ranges::any_of(inquiry.prospects, is_listed)) continue;
    inquiry.prospects.push_back({other});
    if (const auto mirror = other_hand_[other]; mirror && *mirror < shape)
      inquiry.prospects.push_back({*mirror, true});
  }
  return inquiry;
}

// So that the exact copies of a part in many sizes are all listed beside one of them.
std::uint32_t Grouping::prototype(std::uint32_t shape) const {
  while (links_[shape] && links_[shape]->pair.kind != CopyKind::kChanged &&
         links_[shape]->pair.deviation <= kRoundingDeviation)
    shape = links_[shape]->other;
  return shape;
}

std::optional<std::uint32_t> Grouping::mirror_of(std::uint32_t shape) const {
  const std::optional<Link>& own = links_[shape];
  if (!own || !differs_only_in_hand(own->pair, checker_.request())) return std::nullopt;
  return own->other;
}

void Grouping::record(const Inquiry& inquiry) {
  links_[inquiry.shape] = inquiry.link;
  for (const Link& link : inquiry.further) {
    // A change of one part is a change of its mirror image too, and that needs no second row.
    if (link.pair.kind != CopyKind::kChanged ||
        prototype(link.other) != prototype(inquiry.link->other))
      further_.emplace(inquiry.shape, link);
  }
  if (const auto mirror = mirror_of(inquiry.shape)) {
    other_hand_[inquiry.shape] = mirror;
    other_hand_[*mirror] = std::min(other_hand_[*mirror].value_or(inquiry.shape), inquiry.shape);
  }
}

// Several shapes may each have been the first of the other hand, as far as their waves showed. The
// group of each joins that of the first by rank, if all of its members match.
void Grouping::join_split_hands(const Stock& stock) {
  std::vector<Inquiry> inquiries;
  for (std::uint32_t shape = 0; shape < links_.size(); ++shape) {
    const std::uint32_t own = representative(shape);
    const std::optional<std::uint32_t> mirror = mirror_of(own);
    if (!mirror || *other_hand_[*mirror] >= own) continue;
    Inquiry& inquiry = inquiries.emplace_back();
    inquiry.shape = shape;
    inquiry.prospects = {{*other_hand_[*mirror]}};
  }
  checker_.progress.total += inquiries.size();
  checker_.pursue(inquiries, stock, stock);

  std::map<std::uint32_t, std::vector<const Inquiry*>> groups;
  for (const Inquiry& inquiry : inquiries)
    groups[representative(inquiry.shape)].push_back(&inquiry);
  for (const auto& [own, members] : groups) {
    const auto matches = [&](const Inquiry* member) {
      return member->is_grouped(checker_.request()) &&
             representative(member->link->other) == member->link->other;
    };
    if (!std::ranges::all_of(members, matches)) continue;
    for (const Inquiry* member : members) links_[member->shape] = member->link;
  }
}

// The edge of a group of changed versions may run between a model and its closest copy. Such a pair
// gets a row without a group.
void Grouping::link_across_groups(const Stock& stock, const Candidates& candidates) {
  constexpr std::size_t kLikeliest = 4;
  std::vector<Inquiry> inquiries;
  for (std::uint32_t shape = 0; shape < links_.size(); ++shape) {
    const std::uint32_t own = representative(shape);
    if (own != shape && links_[shape]->pair.kind != CopyKind::kChanged) continue;
    const std::span near = candidates[shape];
    for (const Candidate& candidate : near.first(std::min(kLikeliest, near.size()))) {
      const std::uint32_t other = representative(candidate.shape);
      const bool was_checked = own == shape && other == candidate.shape;
      if (other == own || was_checked || candidate.relation != Relation::kClose) continue;
      Inquiry& inquiry = inquiries.emplace_back();
      inquiry.shape = shape;
      inquiry.prospects = {{candidate.shape}};
      inquiry.wants_changes = false;
    }
  }
  checker_.progress.total += inquiries.size();
  checker_.pursue(inquiries, stock, stock);

  std::map<std::uint32_t, Link> closest;
  for (const Inquiry& inquiry : inquiries) {
    if (!inquiry.is_grouped(checker_.request())) continue;
    Link& known = closest.try_emplace(inquiry.shape, *inquiry.link).first->second;
    if (inquiry.link->pair.deviation < known.pair.deviation) known = *inquiry.link;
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
