#include "host/duplicates/pairs.h"

#include <algorithm>
#include <unordered_map>

#include "host/duplicates/links.h"
#include "host/schedule/workers.h"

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

DuplicatePair placed(DuplicatePair pair, std::uint32_t group, std::uint32_t a, std::uint32_t b) {
  pair.group = group;
  pair.a = a;
  pair.b = b;
  return pair;
}

// Gives each file of either stock a pair, if it has a copy in the other.
class Crossing {
 public:
  Crossing(const Stock& first, const Stock& second, const CrossCandidates& candidates, Judge& judge,
           Job& job)
      : first_(first),
        second_(second),
        judge_(judge),
        grouping_(first.shapes, candidates.within_first, judge, job),
        of_first_(first.shapes.size()),
        of_second_(second.shapes.size()),
        is_listed_(first.identities.size()),
        is_grouped_(first.identities.size()) {
    find_shared_files();
    share_out(second.shapes.size(), job.threads(), [&](std::size_t b) {
      job.report({"models checked", b, second.shapes.size()});
      for (const Candidate& candidate : candidates.of_second[b]) {
        consider(of_second_[b], grouping_.representative(candidate.shape), b, true);
        consider(of_second_[b], candidate.shape, b, true);
      }
      judge.forget(second.shapes[b]);
    });
    for (std::uint32_t b = 0; b < second.shapes.size(); ++b) list_second(b);
    share_out(first.shapes.size(), job.threads(), [&](std::size_t a) {
      job.report({"models checked again", a, first.shapes.size()});
      if (std::ranges::all_of(first.shapes[a].models, [&](auto m) { return is_grouped_[m]; }))
        return;
      for (const Candidate& candidate : candidates.of_first[a])
        consider(of_first_[a], a, candidate.shape, false);
    });
    for (std::uint32_t a = 0; a < first.shapes.size(); ++a) list_first(a);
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

  void consider(Suitor& suitor, std::uint32_t a, std::uint32_t b, bool for_second) {
    const auto has_partner = [&](std::uint32_t model_b) {
      return partner_among(first_.shapes[a], model_b).has_value();
    };
    if (suitor.is_grouped() || std::ranges::none_of(second_.shapes[b].models, has_partner)) return;
    const std::optional<Link>& known = of_second_[b].link();
    const bool is_known = !for_second && known && known->other == a;
    suitor.consider(for_second ? a : b, first_.shapes[a], second_.shapes[b], judge_,
                    is_known ? &known->pair : nullptr);
  }

  [[nodiscard]] std::optional<std::uint32_t> partner_among(const Shape& a,
                                                           std::uint32_t model_b) const {
    const auto found = std::ranges::find_if(
        a.models, [&](std::uint32_t model) { return may_pair(model, model_b); });
    return found == a.models.end() ? std::nullopt : std::optional(*found);
  }

  // It is that of a's representative only if b has been checked against that too.
  [[nodiscard]] std::uint32_t group_of(std::uint32_t a, std::uint32_t b,
                                       const DuplicatePair& pair) const {
    if (!judge_.may_group(pair)) return 0;
    const std::uint32_t representative = grouping_.representative(a);
    const bool is_member =
        of_second_[b].is_grouped() && of_second_[b].link()->other == representative;
    return 1 + (is_member ? representative : a);
  }

  void list(std::uint32_t a, std::uint32_t b, const DuplicatePair& pair, std::uint32_t model_a,
            std::uint32_t model_b) {
    if (judge_.has_lost(first_.shapes[a]) || judge_.has_lost(second_.shapes[b])) return;
    result_.pairs.push_back(placed(pair, group_of(a, b, pair), model_a, model_b));
    const auto mark = [&](std::uint32_t model) {
      is_listed_[model] = true;
      if (judge_.may_group(pair)) is_grouped_[model] = true;
    };
    mark(model_a);
    if (const auto twin = shared_.find(second_.identities[model_b]); twin != shared_.end())
      mark(twin->second.model);
  }

  void list_second(std::uint32_t b) {
    const std::optional<Link>& link = of_second_[b].link();
    if (!link) return;
    for (const std::uint32_t model : second_.shapes[b].models) {
      if (const auto partner = partner_among(first_.shapes[link->other], model))
        list(link->other, b, link->pair, *partner, model);
    }
  }

  void list_first(std::uint32_t a) {
    const std::optional<Link>& link = of_first_[a].link();
    if (!link) return;
    const std::vector<std::uint32_t>& others = second_.shapes[link->other].models;
    for (const std::uint32_t model : first_.shapes[a].models) {
      if (of_first_[a].is_grouped() ? is_grouped_[model] : is_listed_[model]) continue;
      const auto partner =
          std::ranges::find_if(others, [&](std::uint32_t other) { return may_pair(model, other); });
      if (partner != others.end()) list(a, link->other, link->pair, model, *partner);
    }
  }

  const Stock& first_;
  const Stock& second_;
  Judge& judge_;
  Grouping grouping_;
  std::vector<Suitor> of_first_, of_second_;
  std::unordered_map<std::uint64_t, Shared> shared_;  // By identity.
  std::vector<bool> is_listed_, is_grouped_;          // By model of the first stock.
  Duplicates result_;
};

}  // namespace

Duplicates pairs_within(const Stock& stock, const DuplicateRequest& request, Job& job) {
  const Candidates candidates = candidates_within(stock, request, job);
  std::vector<const Shape*> involved;
  add_involved(involved, candidates, stock, stock);
  Judge judge(involved, request, job);
  const Grouping grouping(stock.shapes, candidates, judge, job);

  Duplicates result;
  for (std::uint32_t number = 0; number < stock.shapes.size(); ++number) {
    const Shape& shape = stock.shapes[number];
    const std::optional<Link>& link = grouping.link(number);
    if (judge.has_lost(shape) || (link && judge.has_lost(stock.shapes[link->other]))) continue;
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
  result.checks = judge.checks();
  return result;
}

Duplicates pairs_across(const Stock& first, const Stock& second, const DuplicateRequest& request,
                        Job& job) {
  const CrossCandidates candidates = candidates_across(first, second, request, job);
  std::vector<const Shape*> involved;
  add_involved(involved, candidates.of_first, first, second);
  add_involved(involved, candidates.of_second, second, first);
  Judge judge(involved, request, job);
  Duplicates result = Crossing(first, second, candidates, judge, job).take();
  result.checks = judge.checks();
  return result;
}

}  // namespace shapedex::duplicates
