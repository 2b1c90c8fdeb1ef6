#include "host/search/class_means.h"

#include <algorithm>
#include <cmath>

#include "host/io/hash.h"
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

// One pose of one channel of a class's members, as the metric compares it.
struct Members {
  const Term& term;
  std::size_t pose;
  const Metric& metric;
  ModelList models;

  [[nodiscard]] Descriptor operator[](std::size_t i) const {
    const ModelList one = part_of(models, {i, i + 1});
    const Operands operands({&term, 1}, metric, one, one);
    const std::uint16_t* first = operands.channels[0].rows[0] + pose * term.symmetry->bins;
    Descriptor copy(first, first + term.symmetry->bins);
    one.require_readable();
    return copy;
  }
};

// An odd member would be a poor start, so this takes the most central of a sample.
Descriptor central_member(const Members& members) {
  const std::size_t size = members.models.size();
  std::vector<Descriptor> sample(std::min<std::size_t>(size, 16));
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = members[i * size / sample.size()];
  std::vector<std::int64_t> totals;
  for (const Descriptor& candidate : sample) {
    const Reference reference(*members.term.symmetry, candidate);
    std::int64_t& total = totals.emplace_back();
    for (const Descriptor& other : sample) total += reference.nearest(other).first;
  }
  return sample[std::min_element(totals.begin(), totals.end()) - totals.begin()];
}

Descriptor aligned_mean(const Members& members, const std::function<void()>& after_each_member) {
  constexpr int kMostRounds = 4;
  const kernels::Symmetry& symmetry = *members.term.symmetry;
  Descriptor mean = central_member(members);
  for (int round = 0; round < kMostRounds; ++round) {
    const Reference reference(symmetry, mean);
    std::vector<double> sums(symmetry.bins);
    for (std::size_t i = 0; i < members.models.size(); ++i) {
      const Descriptor member = members[i];
      const auto moved = symmetry.permutation(reference.nearest(member).second);
      for (std::size_t bin = 0; bin < symmetry.bins; ++bin) sums[moved[bin]] += member[bin];
      after_each_member();
    }
    const Descriptor last = std::exchange(mean, kernels::to_fixed_point(sums));
    if (mean == last) break;
  }
  return mean;
}

PoseRecord mean_pose(const Metric& metric, const ModelList& members) {
  double doublings = 0;
  for (std::size_t i = 0; i < members.size(); ++i)
    doublings += doublings_of(pose_of(members, i), metric) / static_cast<double>(members.size());
  return {{}, {1, 0, 0, 0, 1, 0, 0, 0, 1}, std::exp2(doublings - kSizeDoublings / 2), 0, 1, 0};
}

}  // namespace

Record class_mean(const Encoder& encoder, const MetricTerms& terms, const ModelList& members,
                  const std::function<void()>& after_each_member) {
  std::vector<std::string> fields;
  for (const Field& field : encoder.fields()) fields.emplace_back(field.bytes, '\0');
  fields[Encoder::kPoseField] = bytes_of(std::array{mean_pose(terms.metric(), members)});
  const std::vector<std::size_t> channels = chosen_channels(encoder.recipe(), terms.metric());
  for (std::size_t i = 0; i < channels.size(); ++i) {
    const Term& term = terms.exact()[i];
    Descriptor mean;
    for (std::size_t pose = 0; pose < term.symmetry->poses; ++pose) {
      const Descriptor part =
          aligned_mean({term, pose, terms.metric(), members}, after_each_member);
      mean.insert(mean.end(), part.begin(), part.end());
    }
    fields[Encoder::descriptor_field(channels[i])] = bytes_of(mean);
    fields[Encoder::bound_field(channels[i])] =
        bytes_of(kernels::BoundKey(encoder.symmetry(channels[i])).of(mean));
  }
  Record record;
  for (const std::string& field : fields) record += field;
  return record;
}

}  // namespace shapedex
