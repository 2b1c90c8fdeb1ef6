// From densities to compact codes, against float64.
#include <numeric>

#include "kernels/code/agreement.h"
#include "kernels/code/random.h"
#include "kernels/reference/codes.h"
#include "kernels/reference/reference.h"
#include "tests/backend/backend_test.h"
#include "tools/shapes/solids.h"

namespace shapedex::testing {
namespace {

using kernels::Grid;
using kernels::Origin;
using kernels::code::with_random_projection;

constexpr kernels::code::Sizes kSomeTriples{{5, 4, 1, 2, 1, 3, 1, 2}};

// Many of its bins lie on mirror planes and on axes.
Grid facing_grid() {
  return Grid(
      {kernels::Axis::position(kernels::kPX, 3, 1.35, {0.35, 0.35, 0.35}),
       kernels::Axis::direction(kernels::kNhatX, kernels::cube_directions(), {0.2, 0.2, 0.2})},
      Origin::kVisible);
}

Grid radial_grid(double low, Origin origin) {
  return Grid({kernels::Axis::scalar(kernels::kR, 21, low, low + 2, 0.1)}, origin);
}

std::vector<Grid> projected_grids() {
  const Grid normals({kernels::Axis::direction(kernels::kNhatX, kernels::octahedral_directions(2),
                                               {0.2, 0.2, 0.2})});
  return {with_random_projection(facing_grid(), kSomeTriples, 1),
          with_random_projection(radial_grid(0, Origin::kVisible), {{}, 13}, 2),
          with_random_projection(normals, {{1, 2, 0, 0, 0, 0, 0, 1}, 0, 1}, 3)};
}

Grid with_basis(Grid grid, const kernels::code::Basis& basis) {
  grid.set_projection(std::make_shared<kernels::code::Projection>(
      kernels::grid_symmetry(grid, kernels::kTransformCount), basis));
  return grid;
}

double length_of(std::span<const std::int8_t> bytes) {
  return std::sqrt(std::inner_product(bytes.begin(), bytes.end(), bytes.begin(), 0));
}

TEST_P(Backend, ACodeIsItsSumsProjectedInFloat64AndRoundedWhateverIsBesideIt) {
  const Batch batch({shapes::blob(1, 200), shapes::blob(2, 150)});
  std::vector<Grid> grids = projected_grids();
  for (Grid plain : projected_grids()) {
    plain.set_projection(nullptr);
    grids.push_back(plain);
  }
  const auto found = backend->describe(batch.views, grids);
  for (const kernels::Description& one : found) {
    for (std::size_t g = 0; g < 3; ++g) {
      EXPECT_THAT(one.sums[g], ::testing::IsEmpty());
      EXPECT_THAT(one.codes[g + 3], ::testing::IsEmpty());
      const auto& basis = grids[g].projection()->basis();
      EXPECT_THAT(std::vector<double>(one.codes[g].begin(), one.codes[g].end()),
                  ::testing::Pointwise(
                      ::testing::DoubleNear(0.501),
                      kernels::reference::unrounded_code(grids[g], basis, one.sums[g + 3])));
      const std::size_t count = grids[g].projection()->pose_values();
      EXPECT_NEAR(length_of(std::span(one.codes[g]).last(count)), basis.length,
                  kernels::code::rounding_allowance(count));
    }
  }
  const auto alone = backend->describe(std::span(batch.views).last(1), std::span(grids).first(3));
  for (std::size_t g = 0; g < 3; ++g) EXPECT_EQ(alone[0].codes[g], found[1].codes[g]);
}

TEST_P(Backend, CodesOfNoMassAreZerosShortOnesStayShortAndLongValuesAreClamped) {
  const Batch batch({shapes::blob(1, 200)});
  const Grid grid = radial_grid(0, Origin::kTriangles);
  kernels::code::Basis basis{{{}, 2}, std::vector(21, 0.0F), std::vector(21, -1.0F), 180};
  basis.axes.resize(42);
  const Grid clamped = with_basis(grid, basis);
  const Grid empty = with_basis(radial_grid(50, Origin::kTriangles), basis);
  basis.least_length = 18;
  const auto found =
      backend->describe(batch.views, std::vector{clamped, empty, with_basis(grid, basis), grid})[0];
  EXPECT_THAT(found.codes[0], ::testing::ElementsAre(-127, 0));
  EXPECT_THAT(found.codes[1], ::testing::ElementsAre(0, 0));
  const double total = std::accumulate(found.sums[3].begin(), found.sums[3].end(), 0.0);
  double roots = 0;
  for (const double sum : found.sums[3]) roots += std::sqrt(sum / total);
  EXPECT_NEAR(found.codes[2][0], -10 * roots, 0.501);
}

TEST_P(Backend, PassesTheSelfTestOfCodesAgainstTheReference) {
  const Batch batch({shapes::blob(1, 200)});
  EXPECT_TRUE(kernels::code::backends_agree(batch.views[0], *kernels::reference::direct_backend(),
                                            *backend));
}

TEST(Projection, ATransformedDensityHasTheTransformedCode) {
  const Grid grid = with_random_projection(facing_grid(), kSomeTriples, 4);
  const auto& basis = grid.projection()->basis();
  const kernels::Symmetry symmetry = kernels::grid_symmetry(grid, kernels::kTransformCount);
  kernels::GaussianSums sums(2 * grid.bins());
  for (std::size_t bin = 0; bin < sums.size(); ++bin) sums[bin] = bin * bin % 101;
  const std::vector<double> first = kernels::reference::unrounded_code(grid, basis, sums);
  for (const double value : first) EXPECT_NE(value, 0);
  for (std::size_t g = 0; g < kernels::kTransformCount; ++g) {
    kernels::GaussianSums moved(sums.size());
    for (std::size_t bin = 0; bin < sums.size(); ++bin)
      moved[bin - bin % grid.bins() + symmetry.permutation(g)[bin % grid.bins()]] = sums[bin];
    std::vector<double> expected;
    for (const auto [from, sign] : kSomeTriples.moves(kernels::transforms()[g]))
      expected.push_back(sign * first[from]);
    EXPECT_THAT(kernels::reference::unrounded_code(grid, basis, moved),
                ::testing::Pointwise(::testing::DoubleNear(1e-4), expected))
        << g;
  }
}

TEST(Projection, RefusesABasisThatDoesNotFitTheGrid) {
  const Grid radial = radial_grid(0, Origin::kVisible);
  EXPECT_THROW(with_random_projection(radial, kSomeTriples, 1), std::invalid_argument);
  EXPECT_THROW(with_random_projection(radial, {}, 1), std::invalid_argument);
  EXPECT_THROW(with_random_projection(facing_grid(), {{1}, 4}, 1), std::invalid_argument);
  EXPECT_THROW(with_random_projection(facing_grid(), {{1}, 0, 1}, 1), std::invalid_argument);
  EXPECT_THROW(with_basis(radial, {{{}, 2}, std::vector(21, 0.0F), std::vector(41, 1.0F), 100}),
               std::invalid_argument);
}

}  // namespace
}  // namespace shapedex::testing
