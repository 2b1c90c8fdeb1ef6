#include "host/duplicates/links.h"

#include <algorithm>

#include "host/schedule/workers.h"

namespace shapedex::duplicates {
namespace {

// Candidates come likeliest first, so a copy seldom lies behind this many look-alikes.
constexpr int kMostMisses = 4;

// A shape waits only for its candidates. So each wave can be shared out among threads, and the
// result is the same for any number of them.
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

}  // namespace

std::optional<DuplicatePair> Suitor::consider(std::uint32_t other, const Shape& a, const Shape& b,
                                              Judge& judge, const DuplicatePair* known) {
  const DuplicateRequest& request = judge.request();
  if (is_grouped_ || misses_ == kMostMisses || std::ranges::count(tried_, other) > 0 ||
      !may_be_copies(a.gauge, b.gauge, request.tolerance) ||
      (link_ && !request.allow_scaled && !may_be_same_size(a.gauge, b.gauge, request))) {
    return std::nullopt;
  }
  tried_.push_back(other);
  const std::optional<DuplicatePair> pair = known != nullptr ? *known : judge.compare(a, b);
  if (!pair) {
    ++misses_;
    return std::nullopt;
  }
  is_grouped_ = judge.may_group(*pair);
  if (is_grouped_ || !link_) link_ = {other, *pair};
  return pair;
}

Grouping::Grouping(std::span<const Shape> shapes, const Candidates& candidates, Judge& judge,
                   Job& job)
    : shapes_(shapes), judge_(judge), suitors_(shapes.size()), other_hand_(shapes.size()) {
  const auto waves = waves_of(candidates);
  std::uint64_t total = 0;
  for (const auto& wave : waves) total += wave.size();
  std::atomic<std::uint64_t> done = 0;
  for (const std::vector<std::uint32_t>& wave : waves) {
    share_out(wave.size(), job.threads(), [&](std::size_t i) {
      search(wave[i], candidates[wave[i]]);
      job.report({"models checked", ++done, total});
    });
    for (const std::uint32_t shape : wave) commit(shape);
  }
}

void Grouping::search(std::uint32_t shape, std::span<const Candidate> candidates) {
  for (const Candidate& candidate : candidates) {
    const std::uint32_t first = representative(candidate.shape);
    consider(shape, candidate.differs_in_size ? prototype(first) : first);
  }
  if (suitors_[shape].is_grouped()) judge_.forget(shapes_[shape]);
}

// Neither keys nor gauges tell a left hand from a right, so all candidates may be of the wrong one.
void Grouping::consider(std::uint32_t shape, std::uint32_t representative) {
  Suitor& suitor = suitors_[shape];
  const auto pair =
      suitor.consider(representative, shapes_[representative], shapes_[shape], judge_);
  const std::optional<std::uint32_t> other = other_hand_[representative];
  if (pair && differs_only_in_hand(*pair) && other && *other < shape)
    suitor.consider(*other, shapes_[*other], shapes_[shape], judge_);
}

// Two shapes of one wave may each be the first of the other hand.
void Grouping::commit(std::uint32_t shape) {
  Suitor& suitor = suitors_[shape];
  if (!suitor.link() || !differs_only_in_hand(suitor.link()->pair)) return;
  const std::uint32_t mirror = suitor.link()->other;
  if (const std::optional<std::uint32_t> other = other_hand_[mirror]; other && *other < shape)
    suitor.consider(*other, shapes_[*other], shapes_[shape], judge_);
  if (suitor.is_grouped()) return;
  other_hand_[shape] = mirror;
  if (!other_hand_[mirror]) other_hand_[mirror] = shape;
}

// So that the exact copies of a part in many sizes are all listed beside one of them.
std::uint32_t Grouping::prototype(std::uint32_t representative) const {
  const std::optional<Link>& own = link(representative);
  return own && own->pair.deviation <= kRoundingDeviation ? own->other : representative;
}

bool Grouping::differs_only_in_hand(const DuplicatePair& pair) const {
  return judge_.allows_size(pair) && !judge_.may_group(pair);
}

}  // namespace shapedex::duplicates
