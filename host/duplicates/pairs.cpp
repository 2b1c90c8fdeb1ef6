#include "host/duplicates/pairs.h"

#include <algorithm>
#include <unordered_map>

#include "host/duplicates/grouping.h"

namespace shapedex::duplicates {
namespace {

void add_involved(std::vector<const Shape*>& involved, const Candidates& lists, const Stock& own,
                  const Stock& other) {
  for (std::size_t shape = 0; shape < lists.size(); ++shape) {
    if (!lists[shape].empty()) involved.push_back(&own.shapes[shape]);
    for (const Candidate& candidate : lists[shape])
      involved.push_back(&other.shapes[candidate.shape]);
  }
  std::ranges::sort(involved);
  involved.erase(std::unique(involved.begin(), involved.end()), involved.end());
}

void add_totals(Duplicates& result, const Stock& first, const Checker& checker) {
  result.checks = checker.checks();
  for (const Shape& shape : first.shapes) {
    if (checker.has_lost(shape))
      result.unjudged.insert(result.unjudged.end(), shape.models.begin(), shape.models.end());
  }
}

DuplicatePair placed(DuplicatePair pair, std::uint32_t group, std::uint32_t a, std::uint32_t b) {
  pair.group = group;
  pair.a = a;
  pair.b = b;
  return pair;
}

// Gives each file of either stock a pair, if it has a copy in the other.
class Crossing {
 public:
  Crossing(const Stock& first, const Stock& second, const CrossCandidates& candidates,
           Checker& checker)
      : first_(first),
        second_(second),
        checker_(checker),
        grouping_(first, candidates.within_first, checker, false),
        of_second_(second.shapes.size()),
        is_listed_(first.identities.size()),
        is_grouped_(first.identities.size()) {
    find_shared_files();
    for (std::uint32_t b = 0; b < second.shapes.size(); ++b)
      of_second_[b] = inquiry_of_second(b, candidates.of_second[b]);
    checker.progress.total += of_second_.size();
    checker.pursue(of_second_, first, second);
    for (const Inquiry& inquiry : of_second_) list_second(inquiry);

    std::vector<Inquiry> of_first;
    for (std::uint32_t a = 0; a < first.shapes.size(); ++a) {
      const auto is_grouped = [&](std::uint32_t model) { return is_grouped_[model]; };
      if (!candidates.of_first[a].empty() &&
          !std::ranges::all_of(first.shapes[a].models, is_grouped))
        of_first.push_back(inquiry_of_first(a, candidates.of_first[a]));
    }
    checker.progress.total += of_first.size();
    checker.pursue(of_first, first, second);
    for (const Inquiry& inquiry : of_first) list_first(inquiry);
  }

  Duplicates take() { return std::move(result_); }

 private:
  // A file of the first stock that the second holds too.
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

  // Two files that both stocks hold pair in one order only, lest each be listed as the other's
  // copy.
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

  [[nodiscard]] Inquiry inquiry_of_second(std::uint32_t b, std::span<const Candidate> near) const {
    Inquiry inquiry;
    inquiry.shape = b;
    for (const Candidate& candidate : near) {
      for (const std::uint32_t a : {grouping_.representative(candidate.shape), candidate.shape}) {
        if (have_files_to_pair(a, b)) inquiry.prospects.push_back({a});
      }
    }
    return inquiry;
  }

  // It starts from what the second stock's inquiries have shown.
  [[nodiscard]] Inquiry inquiry_of_first(std::uint32_t a, std::span<const Candidate> near) const {
    Inquiry inquiry;
    inquiry.side = Side::kA;
    inquiry.shape = a;
    for (const Candidate& candidate : near) {
      const Inquiry& known = of_second_[candidate.shape];
      if (known.link && known.link->other == a) {
        if (!inquiry.link || (known.is_grouped(request()) && !inquiry.is_grouped(request())))
          inquiry.link = {known.shape, known.link->pair};
      } else if (have_files_to_pair(a, known.shape) &&
                 (known.link || std::ranges::count(known.checked, a) == 0)) {
        inquiry.prospects.push_back({known.shape});
      }
    }
    return inquiry;
  }

  [[nodiscard]] const DuplicateRequest& request() const { return checker_.request(); }

  [[nodiscard]] std::optional<std::uint32_t> partner_among(const Shape& a,
                                                           std::uint32_t model_b) const {
    const auto found = std::ranges::find_if(
        a.models, [&](std::uint32_t model) { return may_pair(model, model_b); });
    return found == a.models.end() ? std::nullopt : std::optional(*found);
  }

  // It is that of a's representative only if b has been checked against that too.
  std::uint32_t group_of(std::uint32_t a, std::uint32_t b, const DuplicatePair& pair) {
    if (!may_group(pair, request())) return 0;
    const std::uint32_t representative = grouping_.representative(a);
    const bool is_member =
        of_second_[b].is_grouped(request()) && of_second_[b].link->other == representative;
    const Gauge& of_b = second_.shapes[b].gauge;
    return group_by_unit(is_member ? representative : a,
                         of_b.info.metres_per_unit > 0 ? of_b : first_.shapes[a].gauge);
  }

  // A head without a unit may fit several declared sizes. Each is a possible leak, so each gets a
  // group.
  std::uint32_t group_by_unit(std::uint32_t head, const Gauge& member) {
    const Gauge& own = first_.shapes[head].gauge;
    if (request().allow_scaled || own.info.metres_per_unit > 0 || member.info.metres_per_unit <= 0)
      return 1 + head;
    const double unit = unit_beside(own, member, request());
    std::vector<double>& units = units_of_heads_[head];
    const auto is_same = [&](double known) { return is_one_unit(known, unit); };
    const std::size_t place = std::ranges::find_if(units, is_same) - units.begin();
    if (place == units.size()) units.push_back(unit);
    return 1 + head + place * first_.shapes.size();
  }

  void list(std::uint32_t a, std::uint32_t b, const DuplicatePair& pair, std::uint32_t model_a,
            std::uint32_t model_b) {
    if (checker_.has_lost(first_.shapes[a]) || checker_.has_lost(second_.shapes[b])) return;
    result_.pairs.push_back(placed(pair, group_of(a, b, pair), model_a, model_b));
    const auto mark = [&](std::uint32_t model) {
      is_listed_[model] = true;
      if (may_group(pair, request())) is_grouped_[model] = true;
    };
    mark(model_a);
    if (const auto twin = shared_.find(second_.identities[model_b]); twin != shared_.end())
      mark(twin->second.model);
  }

  void list_second(const Inquiry& inquiry) {
    const std::uint32_t b = inquiry.shape;
    const std::optional<Link>& link = inquiry.link;
    if (!link) return;
    for (const std::uint32_t model : second_.shapes[b].models) {
      if (const auto partner = partner_among(first_.shapes[link->other], model))
        list(link->other, b, link->pair, *partner, model);
    }
  }

  void list_first(const Inquiry& inquiry) {
    const std::uint32_t a = inquiry.shape;
    const std::optional<Link>& link = inquiry.link;
    if (!link) return;
    const std::vector<std::uint32_t>& others = second_.shapes[link->other].models;
    for (const std::uint32_t model : first_.shapes[a].models) {
      if (inquiry.is_grouped(request()) ? is_grouped_[model] : is_listed_[model]) continue;
      const auto partner =
          std::ranges::find_if(others, [&](std::uint32_t other) { return may_pair(model, other); });
      if (partner != others.end()) list(a, link->other, link->pair, model, *partner);
    }
  }

  const Stock& first_;
  const Stock& second_;
  Checker& checker_;
  Grouping grouping_;
  std::vector<Inquiry> of_second_;
  std::unordered_map<std::uint64_t, Shared> shared_;  // By identity.
  std::vector<bool> is_listed_, is_grouped_;          // By model of the first stock.
  std::unordered_map<std::uint32_t, std::vector<double>> units_of_heads_;
  Duplicates result_;
};

}  // namespace

Duplicates pairs_within(const Stock& stock, const DuplicateRequest& request, Call& call) {
  const Candidates candidates = candidates_within(stock, request, call);
  std::vector<const Shape*> involved;
  add_involved(involved, candidates, stock, stock);
  Checker checker(involved, request, call);
  const Grouping grouping(stock, candidates, checker, true);

  Duplicates result;
  for (std::uint32_t number = 0; number < stock.shapes.size(); ++number) {
    const Shape& shape = stock.shapes[number];
    const std::optional<Link>& link = grouping.link(number);
    if (checker.has_lost(shape) || (link && checker.has_lost(stock.shapes[link->other]))) continue;
    const std::uint32_t representative = grouping.representative(number);
    const bool is_member = representative != number;
    const std::uint32_t kept = stock.shapes[representative].models[0];
    for (const std::uint32_t model : shape.models) {
      if (model == kept) continue;
      result.pairs.push_back(
          placed(is_member ? link->pair : DuplicatePair{}, 1 + representative, kept, model));
    }
    if (link && !is_member)
      result.pairs.push_back(placed(link->pair, 0, stock.shapes[link->other].models[0], kept));
  }
  for (const auto& [number, link] : grouping.further_links()) {
    const Shape& a = stock.shapes[link.other];
    const Shape& b = stock.shapes[number];
    if (!checker.has_lost(a) && !checker.has_lost(b))
      result.pairs.push_back(placed(link.pair, 0, a.models[0], b.models[0]));
  }
  add_totals(result, stock, checker);
  return result;
}

Duplicates pairs_across(const Stock& first, const Stock& second, const DuplicateRequest& request,
                        Call& call) {
  const CrossCandidates candidates = candidates_across(first, second, request, call);
  std::vector<const Shape*> involved;
  add_involved(involved, candidates.of_first, first, second);
  add_involved(involved, candidates.of_second, second, first);
  Checker checker(involved, request, call);
  Duplicates result = Crossing(first, second, candidates, checker).take();
  add_totals(result, first, checker);
  return result;
}

}  // namespace shapedex::duplicates
