// The formulas against values known from geometry.
#include <gmock/gmock.h>

#include <numbers>
#include <numeric>
#include <set>

#include "kernels/cpu/match_plan.h"
#include "kernels/fixed_point.h"
#include "kernels/octahedron.h"
#include "kernels/reference/ifgt.h"
#include "kernels/reference/reference.h"
#include "tests/support/collection.h"
#include "tools/shapes/edits.h"

// A namespace of its own keeps the using-directive from the other files of its unit.
namespace shapedex::testing::method {
namespace {

using namespace kernels;
using ::testing::DoubleNear;
using ::testing::Pointwise;

Surface surface_of(RawMesh raw) { return reference::surface(prepare(std::move(raw)).view()); }

double mean(const Sources& sources, Column column) {
  return std::inner_product(sources.columns[column].begin(), sources.columns[column].end(),
                            sources.columns[kWeight].begin(), 0.0);
}

TEST(Pose, ABoxHasItsOwnCentreAndAxesLongestFirst) {
  RawMesh mesh;
  shapes::add_box(mesh, {5, 6, 7}, {1, 4, 2}, 1);
  const Pose pose = surface_of(mesh).pose;
  EXPECT_THAT(pose.centre, Pointwise(DoubleNear(1e-12), {0, 0, 0}));
  EXPECT_THAT(pose.axes, Pointwise(DoubleNear(1e-12), {0, 1, 0, 0, 0, 1, 1, 0, 0}));
  EXPECT_NEAR(pose.area * 4, 28, 1e-9);  // Coordinates are in halves of the longest side.
}

TEST(Pose, AxesPointAlongTheLongerTail) {
  for (const double side : {1.0, -1.0}) {
    const Pose pose = surface_of({{{0, -1, 0}, {0, 1, 0}, {9 * side, 0, 0}}, {{0, 1, 2}}}).pose;
    EXPECT_NEAR(pose.axes[0], side, 1e-12);
    EXPECT_NEAR(pose.centre[0], -side / 3, 1e-7);
  }
}

TEST(Pose, TiedAxesDoNotDependOnTheOrderOfFaces) {
  shapes::Random random(1);
  for (const Vertex sides : {Vertex{1, 1, 1}, Vertex{1, 1, 3}, Vertex{3, 3, 1}}) {
    const RawMesh mesh = rotated(shapes::box(sides, 2), random);
    EXPECT_THAT(surface_of(reordered(mesh, random)).pose.axes,
                Pointwise(DoubleNear(1e-9), surface_of(mesh).pose.axes));
  }
}

TEST(Features, OnASphereEverythingIsOne) {
  const Sources sources = surface_of(shapes::sphere(60)).sources;
  EXPECT_NEAR(mean(sources, kR), 1, 1e-6);
  EXPECT_NEAR(mean(sources, kD), 1, 1e-3);
  EXPECT_NEAR(mean(sources, kA), 1, 1e-3);
  for (int i = 0; i < 3; ++i) {
    EXPECT_THAT(sources.columns[kNhatX + i],
                Pointwise(::testing::FloatNear(0.04F), sources.columns[kRhatX + i]));
  }
}

TEST(Features, SimpsonWeighsNinePoints) {
  const Surface found = surface_of({{{-1, -1, 0}, {1, -1, 0}, {-1, 1, 0}}, {{0, 1, 2}}});
  const auto radius = [](double x, double y) { return std::hypot(x + 1.0 / 3, y + 1.0 / 3); };
  const double corners = radius(-1, -1) + 2 * radius(1, -1);
  const double inner = 2 * radius(0, -1) + radius(0, 0) + radius(-0.5, -0.5) + 2 * radius(0, -0.5);
  EXPECT_NEAR(found.pose.radius, (corners + 4 * inner) / 27, 1e-12);
}

TEST(Features, APlaneThroughTheCentreFacesBothWays) {
  const Sources sources = surface_of(shapes::plate(2, 1, 3)).sources;
  EXPECT_NEAR(mean(sources, kNhatZ), 0, 1e-6);
  EXPECT_THAT(sources.columns[kNhatZ], ::testing::Each(::testing::AnyOf(1, -1)));
  EXPECT_THAT(sources.columns[kSI], ::testing::Each(0.5));
}

// An even fan around the top of z = -(k1 x^2 + k2 y^2) / 2, high above a large flat base.
double shape_index_at_apex(double k1, double k2) {
  constexpr std::uint32_t kSpokes = 24;
  RawMesh mesh = shapes::mapped(shapes::plate(2, 2, 1), [](const Vertex& p) {
    return Vertex{p[0] - 1, p[1] - 1, -1};
  });
  mesh.vertices.push_back({0, 0, 0});
  for (std::uint32_t i = 0; i < kSpokes; ++i) {
    const double x = 0.02 * std::cos(2 * std::numbers::pi * i / kSpokes);
    const double y = 0.02 * std::sin(2 * std::numbers::pi * i / kSpokes);
    mesh.vertices.push_back({x, y, -(k1 * x * x + k2 * y * y) / 2});
    mesh.faces.push_back({4, 5 + i, 5 + (i + 1) % kSpokes});
  }
  const PreparedMesh prepared = prepare(mesh);
  return reference::shape_indices(prepared.view(), reference::surface(prepared.view()).pose)[4];
}

TEST(Features, TheShapeIndexRunsFromCupToCap) {
  EXPECT_NEAR(shape_index_at_apex(-1, -1), 0, 0.005);
  EXPECT_NEAR(shape_index_at_apex(-1, 0), 0.25, 0.005);
  EXPECT_NEAR(shape_index_at_apex(1, -1), 0.5, 0.005);
  EXPECT_NEAR(shape_index_at_apex(0, 1), 0.75, 0.005);
  EXPECT_NEAR(shape_index_at_apex(2, 1), 0.5 + std::atan(3) / std::numbers::pi, 0.005);
  EXPECT_NEAR(shape_index_at_apex(1, 1), 1, 0.005);
}

TEST(Targets, EveryLevelIsClosedUnderThe48Transforms) {
  for (int level = 0; level <= 5; ++level) {
    const std::vector<Direction> list = octahedral_directions(level);
    const std::set<Direction> directions(list.begin(), list.end());
    ASSERT_EQ(directions.size(), direction_count(level));
    for (const Direction& direction : list) {
      ASSERT_NEAR(std::hypot(direction[0], direction[1], direction[2]), 1, 1e-15);
      for (std::size_t t = 0; t < kTransformCount && level < 4; ++t)
        ASSERT_TRUE(directions.contains(transforms()[t](direction)));
    }
    EXPECT_EQ(grid_symmetry(Grid({kernels::Axis::direction(
                                kRhatX, kernels::octahedral_directions(level), {1, 1, 1})}),
                            kTransformCount)
                  .transforms(),
              48);
  }
}

TEST(Targets, TheTransformsAreDistinctWithRotationsFirst) {
  std::set<Direction> images;
  for (std::size_t t = 0; t < kTransformCount; ++t) {
    const kernels::Transform& move = transforms()[t];
    images.insert(move({1, 2, 3}));
    const Direction x = move({1, 0, 0});
    const Direction y = move({0, 1, 0});
    const Direction x_cross_y{x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2],
                              x[0] * y[1] - x[1] * y[0]};
    EXPECT_EQ(x_cross_y == move({0, 0, 1}), t < 24);
  }
  EXPECT_EQ(images.size(), 48);
  EXPECT_EQ(transforms()[0]({1, 2, 3}), (Direction{1, 2, 3}));
}

TEST(Matching, ThePlanDropsAThirdOfThePapersComparisons) {
  EXPECT_THAT(cpu::plan_match(histogram(paper(), 0).symmetry()).images.size(),
              ::testing::AllOf(::testing::Ge(32768), ::testing::Le(33000)));
}

TEST(FixedPoint, ADescriptorNeverSumsPast16Bits) {
  for (const std::size_t bins : {1, 2, 3, 576, 1024, 16384}) {
    // Every bin but the last lies just above a half, and so rounds up.
    std::vector<double> sums(bins, 0.500001);
    sums.back() = fixed_point_scale(bins) - 0.500001 * static_cast<double>(bins - 1);
    const auto stored = to_fixed_point(sums);
    EXPECT_THAT(std::accumulate(stored.begin(), stored.end(), 0),
                ::testing::AllOf(::testing::Le(65535), ::testing::Ge(65533)));
  }
  EXPECT_THAT(to_fixed_point(std::vector<double>(4)), ::testing::Each(16383));
}

TEST(DirectSum, OneSourceGivesOneGaussian) {
  Sources sources;
  sources.columns.fill({0.3F});
  const Grid grid(
      {kernels::Axis::scalar(kR, 2, 0, 1, 0.2), kernels::Axis::scalar(kA, 1, 0, 1, 0.1)});
  const auto term = [](double t) {
    return 0.3 * std::exp(-0.5 * (std::pow((t - 0.3) / 0.2, 2) + 4));
  };
  EXPECT_THAT(reference::direct_sum(reference::gauss_problem(sources, grid)),
              Pointwise(DoubleNear(1e-7), {term(0.25), term(0.75)}));
}

TEST(Ifgt, MeetsItsEpsilonWithRealClustersAndSeries) {
  const Sources sources = surface_of(shapes::blob(1, 12000)).sources;
  for (const Grid& grid : paper().grids()) {
    const reference::GaussProblem problem = reference::gauss_problem(sources, grid);
    const GaussianSums exact = reference::direct_sum(problem);
    for (const double epsilon : {1e-2, 1e-4, 1e-7}) {
      EXPECT_THAT(reference::ifgt(problem, epsilon).sums, Pointwise(DoubleNear(epsilon), exact));
    }
    const reference::IfgtResult coarse = reference::ifgt(problem, 1e-2);
    EXPECT_LT(coarse.clusters, sources.size() / 4);
    EXPECT_GT(coarse.order, 2);
  }
}

}  // namespace
}  // namespace shapedex::testing::method
