#include "host/descriptor/histogram.h"

#include <cmath>

#include "host/descriptor/l1_term.h"
#include "host/io/hash.h"
#include "kernels/fixed_point.h"
#include "kernels/reference/reference.h"

namespace shapedex {

Histogram::Histogram(Channel channel, kernels::Symmetry symmetry, double tolerance,
                     ChannelPlace place)
    : channel_(std::move(channel)),
      symmetry_(std::move(symmetry)),
      bound_(symmetry_),
      tolerance_(tolerance),
      field_(place.first_field),
      grid_number_(place.grid) {}

float Histogram::unit() const {
  return static_cast<float>(channel_.weight / kernels::fixed_point_scale(symmetry_.bins));
}

ExactValues Histogram::shares(std::vector<double> sums) const {
  if (channel_.square_root) {
    for (double& sum : sums) sum = std::sqrt(sum);
  }
  const std::size_t bins = symmetry_.bins;
  for (std::span<double> rest = sums; !rest.empty(); rest = rest.subspan(bins))
    std::copy_n(kernels::normalised(rest.first(bins)).begin(), bins, rest.begin());
  return sums;
}

std::vector<std::uint16_t> Histogram::rounded(std::vector<double> sums) const {
  return kernels::rounded(shares(std::move(sums)), symmetry_.bins);
}

std::span<const std::uint16_t> Histogram::stored(const ModelList& models, std::size_t model) const {
  const std::string_view bytes = models.field(field(), model);
  return {reinterpret_cast<const std::uint16_t*>(bytes.data()), bytes.size() / 2};
}

std::vector<Field> Histogram::fields() const {
  const std::size_t bin_bytes = symmetry_.poses * sizeof(std::uint16_t);
  return {{"channel/" + channel_.name, symmetry_.bins * bin_bytes},
          {"bound/" + channel_.name, bound_.bins() * bin_bytes}};
}

void Histogram::encode(MeshBatch& batch, std::span<Record> records) const {
  std::vector<std::vector<double>> all = sums(batch);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::vector<std::uint16_t> descriptor = rounded(std::move(all[i]));
    records[i] += bytes_of(descriptor);
    records[i] += bytes_of(bound_.of(descriptor));
  }
}

void Histogram::add_to(Distance& distance) const { distance.term<L1Term>().add(*this); }

void Histogram::average(const Distance& distance, const ModelList& members,
                        std::span<std::string> fields,
                        const std::function<void()>& after_each_member) const {
  L1Term term(distance.metric());
  term.add(*this);
  Moves transforms = moves();
  transforms.resize(term.transforms());
  std::vector<std::uint16_t> mean;
  for (std::size_t pose = 0; pose < symmetry_.poses; ++pose) {
    const auto member = [&](std::size_t i) { return term.as_compared(members, i, pose); };
    const std::vector<std::uint16_t> one_pose =
        AlignedMean<std::uint16_t, 1>{transforms, members.size(), member, kernels::to_fixed_point}
            .find(after_each_member);
    mean.insert(mean.end(), one_pose.begin(), one_pose.end());
  }
  fields[field()] = bytes_of(mean);
  fields[bound_field()] = bytes_of(bound_.of(mean));
}

std::vector<float> Histogram::values(const ModelList& models, std::size_t model) const {
  const double step = 1 / kernels::fixed_point_scale(symmetry_.bins);
  std::vector<float> all;
  for (const std::uint16_t bin : stored(models, model))
    all.push_back(static_cast<float>(bin * step));
  models.require_readable();
  return all;
}

std::vector<std::size_t> Histogram::shape() const {
  if (symmetry_.poses > 1) return {symmetry_.poses, symmetry_.bins};
  return {symmetry_.bins};
}

Moves Histogram::moves() const {
  Moves all(symmetry_.transforms());
  for (std::size_t t = 0; t < all.size(); ++t) {
    for (const std::uint16_t bin : symmetry_.permutation(t)) all[t].push_back({bin, 1});
  }
  return all;
}

double Histogram::plain_distance(const ExactValues& a, const ExactValues& b) const {
  return kernels::reference::invariant_l1(
      kernels::Symmetry::identity(symmetry_.bins, symmetry_.poses), a.data(), b.data());
}

std::vector<ExactValues> Histogram::exact_values(MeshBatch& batch) const {
  std::vector<ExactValues> all = sums(batch);
  for (ExactValues& one : all) one = shares(std::move(one));
  return all;
}

// In the worse pose. A symmetric part has several equally good frames, which rounding chooses
// among.
ChannelKind::Disagreement Histogram::disagreement(const ExactValues& a,
                                                  const ExactValues& b) const {
  kernels::Symmetry one_pose = symmetry_;
  one_pose.poses = 1;
  double worst = 0;
  for (std::size_t first = 0; first < a.size(); first += one_pose.bins)
    worst = std::max(worst, kernels::reference::invariant_l1(one_pose, &a[first], &b[first]));
  return {"whole descriptor against float64 (L1)", worst, tolerance_};
}

void Histogram::check_comparison(const ComparisonCheck& check) const {
  const std::size_t count = check.models.size();
  std::vector<const std::uint16_t*> models(count);
  for (std::size_t i = 0; i < count; ++i) models[i] = stored(check.models, i).data();
  const auto step = static_cast<float>(1 / kernels::fixed_point_scale(symmetry_.bins));
  const std::array channels{kernels::MatchChannel{&symmetry_, step, models, models}};
  const std::vector<float> limits(count, 2);
  const auto ask = [&](kernels::Backend& backend) {
    ComparisonCheck::Answers found{std::vector<float>(count * count),
                                   backend.nearest({channels, channels, 3, limits}).hits};
    backend.distances(channels, found.distances);
    return found;
  };
  const std::vector<float> expected =
      check.compare("distances against the 48-fold loop", ask).distances;

  constexpr double kStorageTolerance = 0.003;  // At 1,024 bins or fewer.
  const double limit =
      kStorageTolerance * std::max(1.0, static_cast<double>(symmetry_.bins) / 1024);
  for (std::size_t pair = 0; pair < expected.size(); ++pair) {
    const double exact = kernels::reference::invariant_l1(
        symmetry_, check.exact[pair / count].data(), check.exact[pair % count].data());
    check.record("16-bit storage", "distances against float64", limit,
                 std::abs(expected[pair] - exact), pair / count, pair % count);
  }
}

}  // namespace shapedex
