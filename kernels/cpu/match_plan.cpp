#include "kernels/cpu/match_plan.h"

#include <algorithm>
#include <bit>
#include <map>

namespace shapedex::kernels::cpu {
namespace {

using Bins = std::vector<std::uint16_t>;

// Bins by the set of transforms that leave them in place. Those that would not repay passes of
// their own join the bins that only the identity leaves.
std::map<std::uint64_t, Bins> classes_of(const Symmetry& symmetry) {
  // In octets: starting and ending a pass, and crediting it to one transform.
  constexpr double kPassCost = 2;
  constexpr double kCreditCost = 0.7;
  std::vector<std::uint64_t> stabilisers(symmetry.bins);
  for (std::size_t transform = 0; transform < symmetry.transforms(); ++transform) {
    const auto moved = symmetry.permutation(transform);
    for (std::size_t bin = 0; bin < symmetry.bins; ++bin)
      stabilisers[bin] |= static_cast<std::uint64_t>(moved[bin] == bin) << transform;
  }
  std::map<std::uint64_t, Bins> classes;
  for (std::size_t bin = 0; bin < symmetry.bins; ++bin) classes[stabilisers[bin]].push_back(bin);

  std::map<std::uint64_t, Bins> kept;
  for (const auto& [stabiliser, bins] : classes) {
    const std::size_t octets = (bins.size() + kOctet - 1) / kOctet;
    const double apart =
        (static_cast<double>(octets) + kPassCost) / std::popcount(stabiliser) + kCreditCost;
    Bins& joined = kept[apart < static_cast<double>(bins.size()) / kOctet ? stabiliser : 1];
    joined.insert(joined.end(), bins.begin(), bins.end());
  }
  return kept;
}

void pad(Bins& bins, const Symmetry& symmetry) {
  bins.resize((bins.size() + kOctet - 1) / kOctet * kOctet, symmetry.bins);
}

}  // namespace

const Factors& factors() {
  static const Factors found = [] {
    const auto cycle = [](int steps, int sign) -> std::size_t {
      const Direction image =
          Transform{{steps % 3, (steps + 1) % 3, (steps + 2) % 3}, {sign, sign, sign}}({1, 2, 3});
      return std::ranges::find(transforms(), image,
                               [](const Transform& one) {
                                 return one({1, 2, 3});
                               }) -
             transforms().begin();
    };
    Factors all{};
    for (std::size_t t = 0, count = 0; t < kTransformCount / 2; ++t) {
      if (transforms()[t].axis[2] == 2) all.turns[count++] = t;
    }
    for (int k = 0; k < 6; ++k) {
      all.cycles[k] = cycle(k, k < 3 ? 1 : -1);
      all.uncycles[k] = cycle(6 - k, k < 3 ? 1 : -1);
    }
    return all;
  }();
  return found;
}

MatchPlan plan_match(const Symmetry& symmetry) {
  MatchPlan plan;
  const std::size_t transforms = symmetry.transforms();
  for (const auto& [stabiliser, bins] : classes_of(symmetry)) {
    const std::size_t first_octet = plan.order.size() / kOctet;
    plan.order.insert(plan.order.end(), bins.begin(), bins.end());
    pad(plan.order, symmetry);
    // Two transforms that agree on one of a stabiliser's bins agree on them all.
    std::map<std::size_t, std::size_t> pass_numbers;
    for (std::size_t transform = 0; transform < transforms; ++transform) {
      const auto moved = symmetry.permutation(transform);
      const auto [entry, is_new] = pass_numbers.try_emplace(
          stabiliser == 1 ? transform : moved[bins.front()], plan.passes.size());
      if (is_new) {
        plan.passes.push_back({first_octet, plan.order.size() / kOctet - first_octet, {}});
        for (const std::uint16_t bin : bins) plan.images.push_back(moved[bin]);
        pad(plan.images, symmetry);
      }
      plan.passes[entry->second].transforms.push_back(transform);
    }
  }
  plan.preimages.resize(symmetry.table.size());
  for (std::size_t transform = 0; transform < transforms; ++transform) {
    const auto moved = symmetry.permutation(transform);
    for (std::size_t bin = 0; bin < symmetry.bins; ++bin)
      plan.preimages[moved[bin] * transforms + transform] = bin;
  }
  return plan;
}

}  // namespace shapedex::kernels::cpu
