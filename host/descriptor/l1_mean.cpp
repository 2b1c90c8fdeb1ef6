// The mean of a class's densities, as Akgül et al. 2009 propose.
#include <algorithm>
#include <cmath>

#include "host/descriptor/l1_term.h"
#include "kernels/fixed_point.h"

namespace shapedex {
namespace {

using Descriptor = std::vector<std::uint16_t>;

// A descriptor under each transform, for others to be aligned with.
class Reference {
 public:
  Reference(const kernels::Symmetry& symmetry, const Descriptor& descriptor)
      : bins_(symmetry.bins) {
    for (const std::uint16_t bin : symmetry.table) copies_.push_back(descriptor[bin]);
  }

  /// The least L1 distance, and the first transform that gives it.
  [[nodiscard]] std::pair<std::int32_t, std::size_t> nearest(const Descriptor& other) const {
    std::pair<std::int32_t, std::size_t> best{INT32_MAX, 0};
    for (std::size_t transform = 0; transform < copies_.size() / bins_; ++transform) {
      const std::uint16_t* copy = &copies_[transform * bins_];
      std::int32_t l1 = 0;
      for (std::size_t bin = 0; bin < bins_; ++bin) l1 += std::abs(copy[bin] - other[bin]);
      best = std::min(best, {l1, transform});
    }
    return best;
  }

 private:
  std::size_t bins_;
  Descriptor copies_;
};

// One pose of a class's members, as the metric compares it.
struct Members {
  const kernels::Symmetry& symmetry;
  std::size_t size;
  std::function<Descriptor(std::size_t)> at;
};

// An odd member would be a poor start, so this takes the most central of a sample.
Descriptor central_member(const Members& members) {
  const std::size_t size = members.size;
  std::vector<Descriptor> sample(std::min<std::size_t>(size, 16));
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = members.at(i * size / sample.size());
  std::vector<std::int64_t> totals;
  for (const Descriptor& candidate : sample) {
    const Reference reference(members.symmetry, candidate);
    std::int64_t& total = totals.emplace_back();
    for (const Descriptor& other : sample) total += reference.nearest(other).first;
  }
  return sample[std::min_element(totals.begin(), totals.end()) - totals.begin()];
}

Descriptor mean_of(const Members& members, const std::function<void()>& after_each_member) {
  constexpr int kMostRounds = 4;
  const kernels::Symmetry& symmetry = members.symmetry;
  Descriptor mean = central_member(members);
  for (int round = 0; round < kMostRounds; ++round) {
    const Reference reference(symmetry, mean);
    std::vector<double> sums(symmetry.bins);
    for (std::size_t i = 0; i < members.size; ++i) {
      const Descriptor member = members.at(i);
      const auto moved = symmetry.permutation(reference.nearest(member).second);
      for (std::size_t bin = 0; bin < symmetry.bins; ++bin) sums[moved[bin]] += member[bin];
      after_each_member();
    }
    const Descriptor last = std::exchange(mean, kernels::to_fixed_point(sums));
    if (mean == last) break;
  }
  return mean;
}

}  // namespace

std::vector<std::uint16_t> L1Term::aligned_mean(
    const ModelList& members, const std::function<void()>& after_each_member) const {
  const Part& part = *exact_.front();
  Descriptor mean;
  for (std::size_t pose = 0; pose < part.symmetry.poses; ++pose) {
    const auto member = [&](std::size_t i) {
      const ModelList one = part_of(members, {i, i + 1});
      one.check(part.field);
      const List values = list(part, one);
      const std::uint16_t* first = values.pointers[0] + pose * part.symmetry.bins;
      Descriptor copy(first, first + part.symmetry.bins);
      one.require_readable();
      return copy;
    };
    const Descriptor one_pose = mean_of({part.symmetry, members.size(), member}, after_each_member);
    mean.insert(mean.end(), one_pose.begin(), one_pose.end());
  }
  return mean;
}

}  // namespace shapedex
