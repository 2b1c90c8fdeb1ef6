// Any policy that the GPU benchmark tries may become the chosen one.
#include "bench/gpu_sweep.h"
#include "host/runtime/self_test.h"
#include "kernels/cpu/cpu.h"
#include "kernels/fixed_point.h"
#include "kernels/reference/reference.h"
#include "tests/backend/backend_test.h"
#include "tests/simt/simt.h"
#include "tests/support/collection.h"

namespace shapedex::testing {
namespace {

TEST(Policies, GiveTheDistancesOfTheCpu) {
  constexpr std::size_t kBins = 32;
  constexpr std::size_t kModels = 131;
  kernels::Symmetry symmetry = histogram(Encoder(small_recipe()), 1).symmetry();
  ASSERT_EQ(symmetry.bins, kBins);
  symmetry.poses = 2;
  shapes::Random random(1);
  std::vector<std::uint16_t> values(kModels * 2 * kBins);
  for (std::uint16_t& value : values)
    value = random.below(random.below(2) == 0 ? 300 : 65535 / kBins);
  std::vector<const std::uint16_t*> models;
  for (std::size_t i = 0; i < kModels; ++i) models.push_back(&values[i * 2 * kBins]);
  const kernels::MatchChannel channel{&symmetry, 0.3F, models, models};
  std::vector<float> expected(kModels * kModels);
  kernels::reference::direct_backend()->distances({&channel, 1}, expected);

  simt::reset();
  int chosen = 0;
  bench::sweep_inv_l1(channel, [&](const bench::MatrixTrial& trial) {
    EXPECT_TRUE(trial.result == expected) << trial.policy;
    chosen += trial.is_chosen ? 1 : 0;
  });
  EXPECT_EQ(chosen, 1);
}

TEST(Policies, GiveTheSumsOfTheCpu) {
  const Batch batch(
      {shapes::blob(1, 1100), shapes::plate(2, 1, 13)});  // Every face is flipped too.
  const auto grids = paper().grids().subspan(1, 1);
  const auto expected = kernels::cpu::make_backend()->describe(batch.views, grids);
  simt::reset();
  for (const auto sweep : {bench::sweep_simpson, bench::sweep_gaussian_sum}) {
    int chosen = 0;
    sweep(batch.views, grids[0], [&](const bench::SumsTrial& trial) {
      for (std::size_t i = 0; i < expected.size(); ++i) {
        EXPECT_LT(kernels::density_l1(trial.result.at(i), expected[i].sums[0]),
                  density_tolerance(paper().grids()[1]))
            << trial.policy;
      }
      chosen += trial.is_chosen ? 1 : 0;
    });
    EXPECT_EQ(chosen, 1);
  }
}

}  // namespace
}  // namespace shapedex::testing
