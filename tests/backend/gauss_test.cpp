#include "kernels/reference/reference.h"
#include "tests/backend/backend_test.h"
#include "tests/support/collection.h"

// A namespace of its own keeps the using-directive from the other files of its unit.
namespace shapedex::testing::gauss {
namespace {

using namespace kernels;
using kernels::Axis;

Sources random_sources(std::size_t count, std::uint64_t seed) {
  shapes::Random random(seed);
  Sources sources;
  for (int column = 0; column < kColumnCount; ++column) {
    const double low = column >= kRhatX && column <= kNhatZ ? -1 : 0;
    const double high = column == kWeight ? 2 / static_cast<double>(count) : 1;
    for (std::size_t k = 0; k < count; ++k)
      sources.columns[column].push_back(static_cast<float>(random.between(low, high)));
  }
  return sources;
}

Grid untruncated(const Grid& grid) { return Grid({grid.axes().begin(), grid.axes().end()}); }

void expect_direct_sums(kernels::Backend& backend, const std::vector<Sources>& batch,
                        const Grid& grid) {
  const double tolerance = grid.may_truncate() ? 1e-4 : 1e-5;
  const auto expected = reference::direct_backend()->gaussian_sums(batch, grid);
  const auto found = backend.gaussian_sums(batch, grid);
  ASSERT_EQ(found.size(), batch.size());
  for (std::size_t i = 0; i < batch.size(); ++i) {
    double error = 0;
    double total = 0;
    for (std::size_t bin = 0; bin < grid.bins(); ++bin) {
      error += std::abs(found[i].at(bin) - expected[i][bin]);
      total += expected[i][bin];
    }
    EXPECT_LE(error, tolerance * total)
        << batch[i].size() << " sources, " << grid.bins() << " bins";
  }
}

TEST_P(Backend, SumsMatchTheDirectSumAtAwkwardSizes) {
  std::vector<Sources> batch;
  for (const std::size_t count : {0, 1, 15, 33, 0, 511, 513, 1023, 1025, 4097})
    batch.push_back(random_sources(count, count));
  for (const Grid& grid : paper().grids()) {
    ASSERT_TRUE(grid.may_truncate());
    expect_direct_sums(*backend, batch, grid);
    expect_direct_sums(*backend, batch, untruncated(grid));
  }
  EXPECT_TRUE(backend->gaussian_sums({}, paper().grids()[0]).empty());
}

TEST_P(Backend, SumsMatchTheDirectSumOnAnyProductOfFeatures) {
  const auto scalar = [](Column column, std::size_t bins) {
    return Axis::scalar(column, bins, 0, 1, 0.15);
  };
  const auto direction = [](Column column, int level) {
    return Axis::direction(column, kernels::octahedral_directions(level), {0.3, 0.2, 0.4});
  };
  const std::vector<std::vector<Axis>> products{
      {scalar(kSI, 1)},
      {scalar(kA, 131)},
      {direction(kNhatX, 4)},
      {direction(kRhatX, 1), scalar(kD, 9)},
      {scalar(kR, 16), direction(kRhatX, 3)},
      {direction(kRhatX, 2), direction(kNhatX, 2)},
      {scalar(kR, 2), direction(kRhatX, 0), direction(kNhatX, 0), scalar(kA, 3), scalar(kD, 2),
       scalar(kSI, 3)}};
  for (const auto& axes : products)
    expect_direct_sums(*backend, {random_sources(37, 1)}, Grid(axes));
}

TEST_P(Backend, SumsStayAccurateWithNarrowKernelsAndEqualSources) {
  Grid narrow({Axis::scalar(kD, 8, 0.003, 1.577, 0.024),
               Axis::direction(kNhatX, kernels::octahedral_directions(2), {0.031, 0.04, 0.048})});
  const Batch batch({shapes::blob(3, 600), shapes::box({3, 2, 1}, 25)});
  expect_direct_sums(*backend, {reference::surface(batch.views[0]).sources}, narrow);
  // Truncating would leave nothing of sources that are far from every target.
  narrow.allow_truncation();
  expect_direct_sums(*backend, {reference::surface(batch.views[1]).sources}, narrow);
  for (const Grid& grid : paper().grids())
    expect_direct_sums(*backend, {reference::surface(batch.views[1]).sources}, grid);
}

TEST_P(Backend, SumsMatchTheFastGaussTransform) {
  constexpr double kEpsilon = 1e-7;
  const std::vector sources{reference::surface(Batch({shapes::blob(4, 1500)}).views[0]).sources};
  for (const Grid& grid : paper().grids()) {
    EXPECT_THAT(
        backend->gaussian_sums(sources, untruncated(grid))[0],
        ::testing::Pointwise(::testing::DoubleNear(2 * kEpsilon),
                             reference::ifgt_backend(kEpsilon)->gaussian_sums(sources, grid)[0]));
  }
}

}  // namespace
}  // namespace shapedex::testing::gauss
