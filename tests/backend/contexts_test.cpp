// Shape contexts on each back end, against the reference and against the widest CPU.
#include "kernels/reference/contexts.h"

#include <numeric>

#include "host/descriptor/context_settings.h"
#include "kernels/cpu/cpu.h"
#include "shapedex/verify.h"
#include "tests/backend/backend_test.h"
#include "tests/support/collection.h"

namespace shapedex::testing {
namespace {

namespace contexts = kernels::contexts;
using contexts::Bins;
using contexts::CostMatrix;
using contexts::Frame;
using contexts::kFullCost;

constexpr contexts::Weights kAllTerms{{0.5F, 0.3F, 0.2F}, {0.2F, 0.2F, 0.6F}, {0.5F, 0.3F, 0.2F}};

struct Clouds {
  explicit Clouds(std::initializer_list<unsigned> sizes) {
    for (const unsigned size : sizes) {
      shapes::Random random(size + samples.size());
      for (auto& [at] : samples.emplace_back(size)) {
        for (int k = 0; k < 3; ++k) at[k] = random.between(-6000, 6000) / (k + 1);
      }
    }
    views.assign(samples.begin(), samples.end());
  }

  std::vector<std::vector<contexts::Sample>> samples;
  std::vector<contexts::Cloud> views;
};

CostMatrix random_matrix(unsigned rows, unsigned columns, unsigned levels, shapes::Random& random) {
  CostMatrix matrix{rows, columns, std::vector<std::uint16_t>(rows * columns)};
  for (auto& cost : matrix.costs) cost = random.below(levels + 1) * (kFullCost / levels);
  return matrix;
}

// The cheapest way on from `row`, where any sample may take a dummy, and surplus ones do so freely.
int brute_force(const CostMatrix& matrix, int outlier_cost, unsigned row, unsigned used) {
  const int matched = std::popcount(used);
  if (row == matrix.rows)
    return (static_cast<int>(std::min(matrix.rows, matrix.columns)) - matched) * outlier_cost;
  int best = brute_force(matrix, outlier_cost, row + 1, used);
  for (unsigned column = 0; column < matrix.columns; ++column) {
    if ((used >> column & 1U) != 0) continue;
    best = std::min(best, matrix.costs[row * matrix.columns + column] +
                              brute_force(matrix, outlier_cost, row + 1, used | 1U << column));
  }
  return best;
}

void expect_sound(const CostMatrix& matrix, const contexts::Assignment& found, int outlier_cost) {
  std::vector<bool> taken(matrix.columns);
  int total = static_cast<int>(std::min(matrix.rows, matrix.columns)) * outlier_cost;
  for (unsigned row = 0; row < matrix.rows; ++row) {
    const int column = found.columns.at(row);
    if (column == contexts::Assignment::kDummy) continue;
    ASSERT_FALSE(taken.at(column));
    taken[column] = true;
    total += matrix.costs[row * matrix.columns + column] - outlier_cost;
  }
  EXPECT_EQ(found.total, total);
}

TEST_P(Backend, ContextHistogramsOfAwkwardSizesMatchTheReference) {
  Clouds clouds{2, 15, 33, 65};
  clouds.samples[2][0] = {{0, 0, 0}};  // Where the paper leaves the centre-facing frame undefined.
  clouds.samples[2][1] = {{4000, 0, 0}};
  clouds.samples[2][2] = clouds.samples[2][3];
  for (const Bins& bins : {contexts::make_bins(4, 2, 3, 6, 12, Frame::kModel),
                           contexts::make_bins(5, 1, 2, 1, 1, Frame::kModel),
                           contexts::make_bins(1, 1, 2, 3, 5, Frame::kCentre),
                           contexts::make_bins(16, 0.8, 3, 4, 32, Frame::kFolded)}) {
    const auto found = backend->contexts().histograms(bins, clouds.views);
    const auto expected =
        kernels::reference::make_context_backend()->histograms(bins, clouds.views);
    for (std::size_t i = 0; i < found.size(); ++i) {
      const int samples = static_cast<int>(clouds.views[i].size());
      ASSERT_EQ(found[i].size(), expected[i].size());
      EXPECT_EQ(std::accumulate(found[i].begin(), found[i].end(), 0), samples * (samples - 1));
      const int moved =
          std::inner_product(found[i].begin(), found[i].end(), expected[i].begin(), 0, std::plus(),
                             [](int a, int b) { return std::abs(a - b); });
      EXPECT_LE(moved / 2, samples / 16) << bins.count() << " bins, " << samples << " samples";
    }
  }
}

TEST_P(Backend, ContextCostsOfUnequalCloudsMatchTheReference) {
  const Clouds clouds{33, 131, 2};
  const contexts::Side turned{0, {2, 0, 1}, {-1, 1, -1}};
  const std::vector<contexts::Pair> pairs{
      {turned, {1}, kAllTerms}, {{1}, {2}, kAllTerms}, {{0}, turned, kAllTerms}};
  // With three bins, counts outgrow the kernels' tables.
  for (const Bins& bins : {contexts::make_bins(2, 2, 3, 4, 8, Frame::kCentre),
                           contexts::make_bins(3, 1, 3, 1, 1, Frame::kModel)}) {
    const auto found = backend->contexts().cost_matrices(bins, {clouds.views, pairs});
    const auto expected =
        kernels::reference::make_context_backend()->cost_matrices(bins, {clouds.views, pairs});
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      ASSERT_EQ(found[i].costs.size(), expected[i].costs.size());
      for (std::size_t k = 0; k < found[i].costs.size(); ++k)
        ASSERT_NEAR(found[i].costs[k], expected[i].costs[k], 4) << "pair " << i << ", cost " << k;
    }
    EXPECT_TRUE(found == kernels::cpu::make_backend()->contexts().cost_matrices(
                             bins, {clouds.views, pairs}));
  }
}

TEST_P(Backend, SmallAssignmentsWithTiesEqualBruteForce) {
  shapes::Random random(1);
  std::vector<CostMatrix> matrices;
  for (unsigned rows = 1; rows <= 6; ++rows) {
    for (unsigned columns = 1; columns <= 6; ++columns) {
      for (const unsigned levels : {1, 4, 4096})
        matrices.push_back(random_matrix(rows, columns, levels, random));
    }
  }
  for (const int outlier_cost : {kFullCost, kFullCost / 4}) {
    const auto found = backend->contexts().assign(matrices, outlier_cost);
    for (std::size_t i = 0; i < matrices.size(); ++i) {
      EXPECT_EQ(found[i].total, brute_force(matrices[i], outlier_cost, 0, 0)) << i;
      expect_sound(matrices[i], found[i], outlier_cost);
    }
  }
}

TEST_P(Backend, LargeAssignmentsEqualTheHungarianMethod) {
  shapes::Random random(2);
  std::vector<CostMatrix> matrices{
      random_matrix(100, 100, 4096, random), random_matrix(65, 31, 64, random),
      random_matrix(97, 129, 128, random), random_matrix(512, 512, 256, random),
      random_matrix(48, 48, 1, random)};
  // A product makes every path as long as it can be.
  for (unsigned i = 0; i < 48 * 48; ++i) matrices.back().costs[i] = (i / 48) * (i % 48) * 14;
  for (const int outlier_cost : {kFullCost, kFullCost / 50}) {
    const auto found = backend->contexts().assign(matrices, outlier_cost);
    const auto expected =
        kernels::reference::make_context_backend()->assign(matrices, outlier_cost);
    for (std::size_t i = 0; i < matrices.size(); ++i) {
      EXPECT_EQ(found[i].total, expected[i].total) << i;
      expect_sound(matrices[i], found[i], outlier_cost);
    }
    EXPECT_TRUE(found == kernels::cpu::make_backend()->contexts().assign(matrices, outlier_cost));
  }
}

TEST_P(Backend, EachMatchingGivesTheReferencesDistance) {
  const Clouds clouds{40, 17, 40};
  const contexts::Weights shape_only{{0.4F, 0.3F, 0.3F}, {0.4F, 0.3F, 0.3F}, {1, 0, 0}};
  const std::vector<contexts::Pair> pairs{
      {{0}, {0}, shape_only}, {{0}, {1}, kAllTerms}, {{0}, {2}, shape_only}, {{1}, {2}, kAllTerms}};
  for (const Matching matching : {Matching::kHard, Matching::kSoft, Matching::kRepresentative}) {
    const contexts::Matcher matcher = matcher_of(
        {.sectors = {2, 4}, .frame = ContextFrame::kCentre, .matching = matching, .softness = 0.5});
    const auto found = backend->contexts().distances(matcher, {clouds.views, pairs});
    EXPECT_THAT(found, ::testing::Pointwise(::testing::FloatNear(1e-4F),
                                            kernels::reference::make_context_backend()->distances(
                                                matcher, {clouds.views, pairs})));
    EXPECT_EQ(found,
              kernels::cpu::make_backend()->contexts().distances(matcher, {clouds.views, pairs}));
    EXPECT_LE(found[0], matching == Matching::kSoft ? 0.01 : 0);
    EXPECT_GT(found[2], 0.1);
    EXPECT_THAT(backend->contexts().distances(matcher, {}), ::testing::IsEmpty());
  }
}

TEST_P(Backend, AnIndexOfShapeContextsIsTheSameOnEveryDevice) {
  if (!GetParam().device) GTEST_SKIP() << "the public API never picks this back end";
  const Options here{.device = *GetParam().device};
  const Options cpu{.device = Device::kCpu, .threads = 1};
  const Collection collection(12, 60);
  Recipe draft{"small", {{.name = "words", .shapemes = 8}}};
  draft.contexts = {.samples = 15, .shells = 2, .sectors = {2, 4}, .gamma = std::nullopt};
  const Recipe recipe = calibrate(std::array{collection.meshes()}, draft, here).recipe;
  EXPECT_EQ(recipe, calibrate(std::array{collection.meshes()}, draft, cpu).recipe);
  update_index(collection / "db.idx", {.paths = {collection.meshes()}, .recipe = recipe}, here);
  const Index index(collection / "db.idx");

  for (const Metric& metric : {Metric{}, Metric{.matching = Matching::kSoft, .shortlist = {{3}}}})
    EXPECT_EQ(all_neighbors(index, {.metric = metric}, here),
              all_neighbors(index, {.metric = metric}, cpu));
  const Verification result = verify_index(collection / "db.idx", 3, here);
  EXPECT_THAT(result.checks, ::testing::Contains(
                                 ::testing::Field(&Check::test, "shape contexts against float64")));
  for (const Check& check : result.checks)
    EXPECT_TRUE(check.passed()) << check.test << ": " << check.worst;
}

}  // namespace
}  // namespace shapedex::testing
