#include "kernels/cpu/match_plan.h"

#include <map>

namespace shapedex::kernels::cpu {

MatchPlan plan_match(const Symmetry& symmetry) {
  std::vector<std::uint64_t> stabilisers(symmetry.bins);
  for (std::size_t transform = 0; transform < symmetry.transforms(); ++transform) {
    const auto moved = symmetry.permutation(transform);
    for (std::size_t bin = 0; bin < symmetry.bins; ++bin) {
      stabilisers[bin] |= static_cast<std::uint64_t>(moved[bin] == bin) << transform;
    }
  }
  std::map<std::uint64_t, std::vector<std::uint16_t>> bins_by_stabiliser;
  for (std::size_t bin = 0; bin < symmetry.bins; ++bin) {
    bins_by_stabiliser[stabilisers[bin]].push_back(bin);
  }

  MatchPlan plan;
  for (const auto& [stabiliser, bins] : bins_by_stabiliser) {
    // Two transforms that agree on one of these bins agree on them all.
    std::map<std::uint16_t, MatchPlan::Pass> by_first_image;
    for (std::size_t transform = 0; transform < symmetry.transforms(); ++transform) {
      const auto moved = symmetry.permutation(transform);
      MatchPlan::Pass& pass = by_first_image[moved[bins.front()]];
      if (pass.transforms.empty()) {
        pass.first = plan.order.size();
        for (const std::uint16_t bin : bins) pass.images.push_back(moved[bin]);
      }
      pass.transforms.push_back(transform);
    }
    for (auto& [image, pass] : by_first_image) plan.passes.push_back(std::move(pass));
    plan.order.insert(plan.order.end(), bins.begin(), bins.end());
  }
  return plan;
}

}  // namespace shapedex::kernels::cpu
