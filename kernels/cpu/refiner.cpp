#include "kernels/cpu/refiner.h"

#include <algorithm>

#include "kernels/math/distance.h"

namespace shapedex::kernels::cpu {
namespace {

// The most fixed-point steps that keep a sum within the threshold, or a few more. The margin is far
// above what adding the channels in another order could change.
std::int32_t steps_left(float threshold, float others, float unit) {
  const double room = static_cast<double>(threshold) * (1 + 1e-4) - others;
  if (room < 0) return -1;
  return room >= static_cast<double>(unit) * INT32_MAX ? INT32_MAX
                                                       : static_cast<std::int32_t>(room / unit);
}

}  // namespace

Refiner::Refiner(const MatchKernels& simd, const Search& search, const ColumnCheck& check)
    : search_(&search), check_(&check) {
  for (std::size_t c = 0; c < search.channels.size(); ++c) {
    channels_.push_back({RowMatcher(simd), RowMatcher(simd)});
    // A pose that the channel lacks is never the closest.
    for (auto& pose : channels_.back().l1) pose.fill(INT32_MAX);
    cheapest_first_.push_back(c);
  }
  std::ranges::stable_sort(cheapest_first_, {}, [&](std::size_t c) {
    return search.channels[c].symmetry->table.size();
  });
}

void Refiner::start_row(std::size_t row) {
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    Channel& channel = channels_[c];
    channel.bound.assign(search_->bounds[c], row);
    channel.is_own_bound = search_->bounds[c].rows[row] == search_->channels[c].rows[row];
    if (!channel.is_own_bound) channel.exact.assign(search_->channels[c], row);
  }
}

float Refiner::distance(std::size_t candidate, std::size_t left_out) const {
  float sum = 0;
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    std::int32_t least = INT32_MAX;
    for (const auto& pose : channels_[c].l1) least = std::min(least, pose[candidate]);
    if (c != left_out) sum = math::add_channel(sum, search_->channels[c].unit, least);
  }
  return sum;
}

void Refiner::refine(std::span<Hit> candidates, float threshold) {
  std::array<const std::uint16_t*, kMostCandidates> models{};
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    const MatchChannel& bound = search_->bounds[c];
    for (std::size_t i = 0; i < candidates.size(); ++i)
      models[i] = bound.columns[candidates[i].column];
    for (std::size_t pose = 0; pose < bound.symmetry->poses; ++pose) {
      channels_[c].l1[pose].fill(INT32_MAX);
      channels_[c].bound.match(pose, std::span(models).first(candidates.size()),
                               channels_[c].l1[pose].data());
    }
  }
  for (std::size_t i = 0; i < candidates.size(); ++i) refined_ += distance(i) <= threshold ? 1 : 0;

  for (const std::size_t c : cheapest_first_) {
    if (channels_[c].is_own_bound) continue;
    for (std::size_t pose = 0; pose < search_->channels[c].symmetry->poses; ++pose)
      make_exact(c, pose, candidates, threshold);
  }
  for (std::size_t i = 0; i < candidates.size(); ++i) candidates[i].distance = distance(i);
}

// A pose that is passed over, or left too low, is either farther than an earlier one or takes its
// candidate beyond the threshold. So a distance within the threshold is exact.
void Refiner::make_exact(std::size_t channel, std::size_t pose, std::span<const Hit> candidates,
                         float threshold) {
  const MatchChannel& exact = search_->channels[channel];
  auto& l1 = channels_[channel].l1;
  std::array<std::size_t, kMostCandidates> live;
  std::array<const std::uint16_t*, kMostCandidates> models;
  std::array<std::int32_t, kMostCandidates> found;
  std::size_t count = 0;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    std::int32_t limit = steps_left(threshold, distance(i, channel), exact.unit);
    for (std::size_t earlier = 0; earlier < pose; ++earlier)
      limit = std::min(limit, l1[earlier][i]);
    live[count] = i;
    models[count] = exact.columns[candidates[i].column];
    found[count] = limit;
    count += l1[pose][i] <= limit ? 1 : 0;
  }
  channels_[channel].exact.match(pose, std::span(models).first(count), found.data());
  for (std::size_t i = 0; i < count; ++i) {
    if (*check_) (*check_)(channel, candidates[live[i]].column, 1);
    l1[pose][live[i]] = found[i];
  }
}

}  // namespace shapedex::kernels::cpu
