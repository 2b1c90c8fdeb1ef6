// The mean of descriptors that each have a frame of their own, as Akgül et al. 2009 propose for a
// class. Each member takes the transform that brings it nearest to the mean so far.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "kernels/code/code.h"

namespace shapedex {

/// For each transform, where each value of a transformed descriptor comes from.
using Moves = std::vector<std::vector<kernels::code::Move>>;

/// Nearness is by the sum of the differences to `kPower`, which is 1 or 2.
template <class Value, int kPower>
struct AlignedMean {
  using Descriptor = std::vector<Value>;

  const Moves& moves;
  std::size_t size;
  std::function<Descriptor(std::size_t member)> member;
  std::function<Descriptor(std::span<const double> sums)> rounded;

  [[nodiscard]] Descriptor find(const std::function<void()>& after_each_member) const {
    constexpr int kMostRounds = 4;
    Descriptor mean = central_member();
    for (int round = 0; round < kMostRounds; ++round) {
      const Descriptor copies = transformed(mean);
      std::vector<double> sums(mean.size());
      for (std::size_t i = 0; i < size; ++i) {
        const Descriptor one = member(i);
        const auto& best = moves[nearest(copies, one).second];
        for (std::size_t v = 0; v < one.size(); ++v) sums[best[v].from] += best[v].sign * one[v];
        after_each_member();
      }
      const Descriptor last = std::exchange(mean, rounded(sums));
      if (mean == last) break;
    }
    return mean;
  }

  // Under each transform, end to end.
  [[nodiscard]] Descriptor transformed(const Descriptor& descriptor) const {
    Descriptor copies;
    for (const auto& transform : moves) {
      for (const auto [from, sign] : transform) copies.push_back(sign * descriptor[from]);
    }
    return copies;
  }

  // The least distance, and the first transform that gives it.
  [[nodiscard]] std::pair<std::int32_t, std::size_t> nearest(const Descriptor& copies,
                                                             const Descriptor& other) const {
    std::pair<std::int32_t, std::size_t> best{INT32_MAX, 0};
    for (std::size_t transform = 0; transform < moves.size(); ++transform) {
      const Value* copy = &copies[transform * other.size()];
      std::int32_t sum = 0;
      for (std::size_t v = 0; v < other.size(); ++v) {
        const int difference = copy[v] - other[v];
        sum += kPower == 1 ? std::abs(difference) : difference * difference;
      }
      best = std::min(best, {sum, transform});
    }
    return best;
  }

  // An odd member would be a poor start, so this takes the most central of a sample.
  [[nodiscard]] Descriptor central_member() const {
    std::vector<Descriptor> sample(std::min<std::size_t>(size, 16));
    for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = member(i * size / sample.size());
    std::vector<std::int64_t> totals;
    for (const Descriptor& candidate : sample) {
      const Descriptor copies = transformed(candidate);
      std::int64_t& total = totals.emplace_back();
      for (const Descriptor& other : sample) total += nearest(copies, other).first;
    }
    return sample[std::ranges::min_element(totals) - totals.begin()];
  }
};

}  // namespace shapedex
