#include "host/duplicates/pairs.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "host/duplicates/grouping.h"
#include "host/io/sequences.h"

namespace shapedex::duplicates {
namespace {

void add_involved(std::vector<const Shape*>& involved, const Candidates& lists, const ShapeSet& own,
                  const ShapeSet& other) {
  for (std::size_t shape = 0; shape < lists.size(); ++shape) {
    if (!lists[shape].empty()) involved.push_back(&own.shapes[shape]);
    for (const Candidate& candidate : lists[shape])
      involved.push_back(&other.shapes[candidate.shape]);
  }
  sort_unique(involved);
}

void add_totals(Duplicates& result, const ShapeSet& first, const ParallelVerifier& verifier) {
  result.checks = verifier.checks();
  for (const Shape& shape : first.shapes) {
    if (verifier.is_unreadable(shape))
      result.unjudged.insert(result.unjudged.end(), shape.models.begin(), shape.models.end());
  }
}

DuplicatePair placed(DuplicatePair pair, std::uint32_t group, std::uint32_t a, std::uint32_t b) {
  pair.group = group;
  pair.a = a;
  pair.b = b;
  return pair;
}

// Gives each file of either set a pair, if it has a copy in the other.
class CrossMatcher {
 public:
  CrossMatcher(const ShapeSet& first, const ShapeSet& second, const CrossCandidates& candidates,
               ParallelVerifier& verifier)
      : first_(first),
        second_(second),
        verifier_(verifier),
        grouping_(first, candidates.within_first, verifier, false),
        of_second_(second.shapes.size()),
        is_listed_(first.identities.size()),
        is_grouped_(first.identities.size()) {
    find_shared_files();
    for (std::uint32_t b = 0; b < second.shapes.size(); ++b)
      of_second_[b] = search_from_second(b, candidates.of_second[b]);
    verifier.run(of_second_, first, second);
    for (const LinkSearch& search : of_second_) list_second(search);

    std::vector<LinkSearch> of_first;
    for (std::uint32_t a = 0; a < first.shapes.size(); ++a) {
      const auto is_grouped = [&](std::uint32_t model) { return is_grouped_[model]; };
      if (!candidates.of_first[a].empty() &&
          !std::ranges::all_of(first.shapes[a].models, is_grouped))
        of_first.push_back(search_from_first(a, candidates.of_first[a]));
    }
    verifier.run(of_first, first, second);
    for (const LinkSearch& search : of_first) list_first(search);
  }

  Duplicates take() { return std::move(result_); }

 private:
  // A file of the first set that the second holds too.
  struct Shared {
    std::uint32_t model;
    std::uint32_t rank;
  };

  void find_shared_files() {
    std::vector<std::uint64_t> others = second_.identities;
    std::ranges::sort(others);
    for (const Shape& shape : first_.shapes) {
      for (const std::uint32_t model : shape.models) {
        if (std::ranges::binary_search(others, first_.identities[model]))
          shared_.emplace(first_.identities[model], Shared{model, std::uint32_t(shared_.size())});
      }
    }
    result_.reached_twice = shared_.size();
  }

  // Two files that both sets hold pair in one order only, or each would be the other's copy.
  [[nodiscard]] bool may_pair(std::uint32_t model_a, std::uint32_t model_b) const {
    const auto a = shared_.find(first_.identities[model_a]);
    const auto b = shared_.find(second_.identities[model_b]);
    return a == shared_.end() || b == shared_.end() || a->second.rank < b->second.rank;
  }

  [[nodiscard]] bool have_files_to_pair(std::uint32_t a, std::uint32_t b) const {
    return std::ranges::any_of(second_.shapes[b].models, [&](std::uint32_t model_b) {
      return partner_among(first_.shapes[a], model_b).has_value();
    });
  }

  [[nodiscard]] LinkSearch search_from_second(std::uint32_t b,
                                              std::span<const Candidate> near) const {
    LinkSearch search{.shape = b};
    for (const Candidate& candidate : near) {
      for (const std::uint32_t a : {grouping_.representative(candidate.shape), candidate.shape}) {
        if (have_files_to_pair(a, b)) search.to_check.push_back({a});
      }
    }
    return search;
  }

  // It starts from what the second set's searches have shown.
  [[nodiscard]] LinkSearch search_from_first(std::uint32_t a,
                                             std::span<const Candidate> near) const {
    LinkSearch search{.side = Side::kA, .shape = a};
    for (const Candidate& candidate : near) {
      const LinkSearch& known = of_second_[candidate.shape];
      if (known.link && known.link->other == a) {
        if (!search.link || (known.is_grouped(request()) && !search.is_grouped(request())))
          search.link = {known.shape, known.link->pair};
      } else if (have_files_to_pair(a, known.shape) &&
                 (known.link || std::ranges::count(known.checked, a) == 0)) {
        search.to_check.push_back({known.shape});
      }
    }
    return search;
  }

  [[nodiscard]] const DuplicateRequest& request() const { return verifier_.request(); }

  [[nodiscard]] std::optional<std::uint32_t> partner_among(const Shape& a,
                                                           std::uint32_t model_b) const {
    const auto found = std::ranges::find_if(
        a.models, [&](std::uint32_t model) { return may_pair(model, model_b); });
    return found == a.models.end() ? std::nullopt : std::optional(*found);
  }

  // A pair is in the group of a's representative only if b was verified against that too.
  std::uint32_t group_of(std::uint32_t a, std::uint32_t b, const DuplicatePair& pair) {
    if (!may_group(pair, request())) return 0;
    const std::uint32_t representative = grouping_.representative(a);
    const bool is_member =
        of_second_[b].is_grouped(request()) && of_second_[b].link->other == representative;
    const Signature& of_b = second_.shapes[b].signature;
    return group_by_unit(is_member ? representative : a,
                         of_b.info.metres_per_unit > 0 ? of_b : first_.shapes[a].signature);
  }

  // A representative without a unit may fit several declared sizes. Each is a possible leak, so
  // each gets a group.
  std::uint32_t group_by_unit(std::uint32_t representative, const Signature& member) {
    const Signature& own = first_.shapes[representative].signature;
    if (request().allow_scaled || own.info.metres_per_unit > 0 || member.info.metres_per_unit <= 0)
      return 1 + representative;
    const double unit = inferred_unit(own, member, request());
    std::vector<double>& units = implied_units_[representative];
    const auto is_same = [&](double known) { return is_same_unit(known, unit); };
    const std::size_t place = std::ranges::find_if(units, is_same) - units.begin();
    if (place == units.size()) units.push_back(unit);
    return 1 + representative + place * first_.shapes.size();
  }

  void list(std::uint32_t a, std::uint32_t b, const DuplicatePair& pair, std::uint32_t model_a,
            std::uint32_t model_b) {
    if (verifier_.is_unreadable(first_.shapes[a]) || verifier_.is_unreadable(second_.shapes[b]))
      return;
    result_.pairs.push_back(placed(pair, group_of(a, b, pair), model_a, model_b));
    const auto mark = [&](std::uint32_t model) {
      is_listed_[model] = true;
      if (may_group(pair, request())) is_grouped_[model] = true;
    };
    mark(model_a);
    if (const auto same_file = shared_.find(second_.identities[model_b]);
        same_file != shared_.end())
      mark(same_file->second.model);
  }

  void list_second(const LinkSearch& search) {
    const std::uint32_t b = search.shape;
    const std::optional<Link>& link = search.link;
    if (!link) return;
    for (const std::uint32_t model : second_.shapes[b].models) {
      if (const auto partner = partner_among(first_.shapes[link->other], model))
        list(link->other, b, link->pair, *partner, model);
    }
  }

  void list_first(const LinkSearch& search) {
    const std::uint32_t a = search.shape;
    const std::optional<Link>& link = search.link;
    if (!link) return;
    const std::vector<std::uint32_t>& others = second_.shapes[link->other].models;
    for (const std::uint32_t model : first_.shapes[a].models) {
      if (search.is_grouped(request()) ? is_grouped_[model] : is_listed_[model]) continue;
      const auto partner =
          std::ranges::find_if(others, [&](std::uint32_t other) { return may_pair(model, other); });
      if (partner != others.end()) list(a, link->other, link->pair, model, *partner);
    }
  }

  const ShapeSet& first_;
  const ShapeSet& second_;
  ParallelVerifier& verifier_;
  Grouping grouping_;
  std::vector<LinkSearch> of_second_;
  std::unordered_map<std::uint64_t, Shared> shared_;  // By identity.
  std::vector<bool> is_listed_, is_grouped_;          // By model of the first set.
  std::unordered_map<std::uint32_t, std::vector<double>> implied_units_;
  Duplicates result_;
};

}  // namespace

Duplicates pairs_within(const ShapeSet& set, const DuplicateRequest& request, Call& call) {
  const Candidates candidates = candidates_within(set, request, call);
  std::vector<const Shape*> involved;
  add_involved(involved, candidates, set, set);
  ParallelVerifier verifier(involved, request, call);
  const Grouping grouping(set, candidates, verifier, true);

  Duplicates result;
  for (std::uint32_t number = 0; number < set.shapes.size(); ++number) {
    const Shape& shape = set.shapes[number];
    const std::optional<Link>& link = grouping.link(number);
    if (verifier.is_unreadable(shape) || (link && verifier.is_unreadable(set.shapes[link->other])))
      continue;
    const std::uint32_t representative = grouping.representative(number);
    const bool is_member = representative != number;
    const std::uint32_t kept = set.shapes[representative].models[0];
    for (const std::uint32_t model : shape.models) {
      if (model == kept) continue;
      result.pairs.push_back(
          placed(is_member ? link->pair : DuplicatePair{}, 1 + representative, kept, model));
    }
    if (link && !is_member)
      result.pairs.push_back(placed(link->pair, 0, set.shapes[link->other].models[0], kept));
  }
  for (const auto& [number, link] : grouping.further_links()) {
    const Shape& a = set.shapes[link.other];
    const Shape& b = set.shapes[number];
    if (!verifier.is_unreadable(a) && !verifier.is_unreadable(b))
      result.pairs.push_back(placed(link.pair, 0, a.models[0], b.models[0]));
  }
  add_totals(result, set, verifier);
  return result;
}

Duplicates pairs_across(const ShapeSet& first, const ShapeSet& second,
                        const DuplicateRequest& request, Call& call) {
  const CrossCandidates candidates = candidates_across(first, second, request, call);
  std::vector<const Shape*> involved;
  add_involved(involved, candidates.of_first, first, second);
  add_involved(involved, candidates.of_second, second, first);
  ParallelVerifier verifier(involved, request, call);
  Duplicates result = CrossMatcher(first, second, candidates, verifier).take();
  add_totals(result, first, verifier);
  return result;
}

std::string copies_in_words(std::size_t copies, std::size_t changed, std::size_t models,
                            std::string_view noun) {
  return fmt::format("{} of {} {} have a copy, {} more a changed version", copies, models, noun,
                     changed);
}

}  // namespace shapedex::duplicates
