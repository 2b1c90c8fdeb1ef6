// Sampling, shapemes and recipes of shape contexts, and searching by them.
#include <numeric>
#include <set>

#include "host/descriptor/context_settings.h"
#include "kernels/contexts/sampling.h"
#include "kernels/contexts/shapemes.h"
#include "kernels/cpu/cpu.h"
#include "kernels/math/scalar.h"
#include "shapedex/classify.h"
#include "shapedex/error.h"
#include "shapedex/eval.h"
#include "shapedex/match.h"
#include "tests/support/collection.h"
#include "tools/shapes/edits.h"
#include "tools/shapes/public_mesh.h"

namespace shapedex::testing {
namespace {

namespace contexts = kernels::contexts;
using shapes::mesh_of;
using ::testing::ElementsAre;
using ::testing::FloatEq;

double least_gap(std::span<const kernels::Point> points) {
  double least = 1e9;
  for (const kernels::Point& a : points) {
    for (const kernels::Point& b : points) {
      if (&a != &b) least = std::min<double>(least, std::hypot(a.x - b.x, a.y - b.y, a.z - b.z));
    }
  }
  return least;
}

// Both families, and quick.
Recipe mixed_recipe(const Collection& collection) {
  Recipe recipe = small_recipe();
  recipe.channels.insert(recipe.channels.begin() + 1, {.name = "words", .shapemes = 32});
  recipe.contexts = {.samples = 24, .sectors = {2, 4}, .representatives = 5, .weight = 2};
  return calibrate(std::array{collection.meshes()}, recipe).recipe;
}

std::vector<float> matrix_of(const Collection& collection, const Metric& metric,
                             const Options& options = {}) {
  write_matrix(Index(collection / "db.idx"), {.metric = metric}, collection / "d.matrix", options);
  return read_floats(collection / "d.matrix");
}

TEST(ContextSamples, FollowAreaAndNotTriangles) {
  RawMesh raw;
  shapes::add_box(raw, {-3, 0, 0}, {1, 1, 1}, 20);
  shapes::add_box(raw, {3, 0, 0}, {2, 2, 2}, 1);
  const auto points = contexts::sample_by_area(prepare(raw).view(), 1000, 5);
  ASSERT_EQ(points.size(), 1000);
  EXPECT_NEAR(std::ranges::count_if(points, [](const auto& p) { return p.x < 0; }), 200, 1);
}

TEST(ContextSamples, AreSeededAndEvenlySpread) {
  const PreparedMesh square = prepare(shapes::plate(1, 1, 1));
  const auto stored = [&](std::uint64_t seed) {
    std::vector<int> values;
    for (const auto& [at] : contexts::describe(square.view(), {100, seed, true}).samples)
      values.insert(values.end(), at, at + 3);
    return values;
  };
  EXPECT_EQ(stored(1), stored(1));
  EXPECT_NE(stored(1), stored(2));
  // On a grid they would be 0.22 apart, and at random about 0.02.
  EXPECT_GT(least_gap(contexts::describe(square.view(), {100, 1, true}).places), 0.15);
}

TEST(ContextSamples, LieAlongThePrincipalAxesWithTheHeavySidePositive) {
  RawMesh raw = shapes::box({4, 0.5, 0.2}, 4);
  shapes::add_box(raw, {-2, 0, 0}, {1, 1, 0.4}, 2);  // A hammer, whose handle sticks out farther.
  shapes::Random random(1);
  for (int i = 0; i < 6; ++i) {
    const auto model = contexts::describe(prepare(rotated(raw, random)).view(), {8, 1, true});
    EXPECT_GT(model.samples[0].at[0] * contexts::Sample::kStep, 1.5);
    EXPECT_TRUE(std::is_sorted(model.outline.heaviness.rbegin(), model.outline.heaviness.rend()));
  }
}

TEST(ContextBins, ShellsAreEqualOrGrowByTheBase) {
  const auto radii = [](double base, double reach) {
    const contexts::Bins bins = contexts::make_bins(4, base, reach, 1, 1, contexts::Frame::kModel);
    return std::vector(bins.squared_radii, bins.squared_radii + 3);
  };
  EXPECT_THAT(radii(1, 4), ElementsAre(FloatEq(1), FloatEq(4), FloatEq(9)));
  EXPECT_THAT(radii(2, 15), ElementsAre(FloatEq(1), FloatEq(9), FloatEq(49)));
}

TEST(ContextPairs, DeriveTheirWeightsFromTheAxes) {
  const auto weights = [](const RawMesh& raw, ContextFrame frame) {
    const auto model = contexts::describe(prepare(raw).view(), {8, 1, true});
    const contexts::ModelView view{&model.outline, model.samples, 0};
    const auto rules = pairing_rules_of({.frame = frame, .gamma = std::nullopt}, false, false);
    return contexts::Pairing(rules, view).with(view).weights;
  };
  const contexts::Weights ball = weights(shapes::sphere(24), ContextFrame::kCentre);
  const contexts::Weights rod = weights(shapes::box({20, 1, 1}, 2), ContextFrame::kCentre);
  EXPECT_NEAR(ball.alpha[0], 1.0 / 3, 0.01);
  EXPECT_NEAR(ball.gamma[0], 1, 0.03);
  EXPECT_GT(rod.beta[0], 0.8);
  EXPECT_NEAR(rod.gamma[2], 0.31, 0.02);
  EXPECT_FLOAT_EQ(rod.gamma[0] + rod.gamma[1] + rod.gamma[2], 1);
  EXPECT_EQ(weights(shapes::box({20, 1, 1}, 2), ContextFrame::kPrincipal).gamma[1], 0);
}

TEST(Shapemes, KMeansFindsPlantedClusters) {
  shapes::Random random(1);
  contexts::Histograms all(200 * 8);
  for (std::size_t i = 0; i < 200; ++i) {
    all[i * 8 + i % 4] = 90;
    all[i * 8 + 4 + random.below(4)] = 1;
  }
  const contexts::Codebook codebook(contexts::fit_shapemes(all, 8, 4, 1));
  EXPECT_THAT(codebook.histogram(all), ElementsAre(50, 50, 50, 50));
  all.resize(8);
  EXPECT_EQ(contexts::fit_shapemes(all, 8, 3, 1).size(), 3);
}

TEST(Shapemes, IgnoreHowTheAxesAreLabelled) {
  const auto model = contexts::describe(prepare(shapes::blob(1, 500)).view(), {40, 1, true});
  auto turned = model.samples;
  for (auto& [at] : turned) at[0] = -std::exchange(at[2], at[0]);
  const auto both = kernels::cpu::make_backend()->contexts().histograms(
      shapeme_bins_of({}), std::array<contexts::Cloud, 2>{model.samples, turned});
  EXPECT_EQ(both[0], both[1]);
}

TEST(ContextRecipes, SurviveTomlAndDifferByTheirSettings) {
  Recipe recipe = Recipe::preset("shape-context");
  EXPECT_EQ(recipe.contexts, ShapeContexts{});
  EXPECT_EQ(Recipe::parse(recipe.toml(), "text"), recipe);
  const Recipe custom = Recipe::parse(
      "[contexts]\nframe = 'centre'\nalpha = [3, 2, 1.5]\ngamma = 'auto'\nmatching = 'soft'",
      "text");
  EXPECT_EQ(custom.contexts, (ShapeContexts{.frame = ContextFrame::kCentre,
                                            .alpha = {{3, 2, 1.5}},
                                            .gamma = std::nullopt,
                                            .matching = Matching::kSoft}));
  EXPECT_EQ(Recipe::parse(custom.toml(), "text"), custom);
  recipe.contexts->seed = 2;
  EXPECT_NE(recipe, Recipe::preset("shape-context"));
}

TEST(ContextRecipes, SayWhatIsWrong) {
  const std::string words = "[[channel]]\nname = 'w'\nshapemes = 2\n";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"[contexts]\nsamples = 513", "samples must be from 4 to 512"},
           {"[contexts]\nshells = 16\nsectors = [16, 16]", "shells times sectors"},
           {"[contexts]\nsectors = 6", "line 2: sectors takes a list of 2"},
           {"[contexts]\nframe = 'up'", "one of: principal, file, centre"},
           {"[contexts]\nreach = nan", "reach must be"},
           {"[contexts]\ngamma = [0, 0, 0]", "not all 0"},
           {"[contexts]\ngamma = [1, 1, 1]", "appearance term"},
           {"[contexts]\nalpha = [1, 0, 1]", "alpha and beta"},
           {words, "need a [contexts] table"},
           {"[contexts]\n" + words, "has no codebook"},
           {"[contexts]\n" + words + "codebook = ['AB', 'A?']", "not 2 shapemes of 288 bins"},
           {"[contexts]\n[[channel]]\nname = 'contexts'\nshapemes = 2", "go by this name"}}) {
    EXPECT_THAT([&text = text] { Encoder(Recipe::parse(text, "text")); }, throws<DataError>(cause));
  }
}

TEST(ContextSearch, ThePresetRetrievesAndAgreesWithMatch) {
  const Collection collection(48, 300);
  const Index index = collection.index(Recipe::preset("shape-context"));
  for (const Metric& metric : {Metric{}, Metric{.matching = Matching::kSoft},
                               Metric{.channels = {"shapemes"}}, Metric{.shortlist = {{5}}}})
    EXPECT_GT(evaluate(index, {}, metric).micro.nearest_neighbor, 0.6);  // Chance is 0.06.

  const std::array meshes{Mesh(collection.meshes() / "vase/vase_002.stl")};
  query(index, meshes, {.k = 2}, [&](std::size_t, std::span<const Neighbor> found) {
    EXPECT_EQ(index.names()[found[0].model], "models/vase/vase_002.stl");
    EXPECT_EQ(found[0].distance, 0);
    EXPECT_EQ(found[1].distance,
              match(meshes[0], Mesh(collection / index.names()[found[1].model])).cost);
  });
}

TEST(ContextSearch, FramesAndHandsDecideWhatCountsAsTheSame) {
  shapes::Random random(1);
  const RawMesh blob = shapes::blob(1, 500);
  const Mesh original = mesh_of(blob);
  const Mesh turned = mesh_of(rotated(blob, random));
  const Mesh mirrored = mesh_of(shapes::mapped(blob, [](Vertex v) {
    return Vertex{-v[0], v[1], v[2]};
  }));
  for (const ContextFrame frame : {ContextFrame::kPrincipal, ContextFrame::kCentre}) {
    EXPECT_LT(match(original, turned, {{.frame = frame}}).cost, 0.02);
    EXPECT_LT(match(original, mirrored, {{.frame = frame}}).cost, 0.02);
  }
  EXPECT_GT(match(original, turned, {{.frame = ContextFrame::kFile}}).cost, 0.2);
  EXPECT_LT(match(original, turned, {.distinguish_mirrors = true}).cost, 0.02);
  EXPECT_GT(match(original, mirrored, {.distinguish_mirrors = true}).cost, 0.2);
}

TEST(ContextSearch, EverySearchIsASortedRowOfItsMatrix) {
  const Collection collection(60, 100);
  const Index index = collection.index(mixed_recipe(collection));
  const std::string density = index.recipe().channels[0].name;
  for (const Metric& metric :
       {Metric{}, Metric{.invariant = false, .distinguish_mirrors = true, .size_weight = 0.1},
        Metric{.rerank = true, .matching = Matching::kSoft},
        Metric{.matching = Matching::kRepresentative}, Metric{.shortlist = {{.share = 0.1}}},
        Metric{.channels = {density, "contexts"}, .shortlist = {{7, 0, {"words"}}}},
        Metric{.shortlist = {{7, 0, {"representatives", density}}}}}) {
    const Search search{.k = 5, .metric = metric};
    EXPECT_EQ(all_neighbors(index, search),
              ranking_of(matrix_of(collection, metric), index.size(), search, true));
  }
}

TEST(ContextSearch, ADistanceIsSymmetricAndTheSumOfItsTerms) {
  const Collection collection(24, 100);
  Recipe recipe = mixed_recipe(collection);
  recipe.contexts->with_channels = true;
  recipe.contexts->gamma.reset();
  recipe.contexts->frame = ContextFrame::kCentre;
  const Index index = collection.index(recipe);
  Metric channels;
  for (const Channel& channel : recipe.channels) channels.channels.push_back(channel.name);
  const std::vector<float> others = matrix_of(collection, channels);
  const std::vector<float> costs = matrix_of(collection, {.channels = {"contexts"}});
  // Against itself opened anew, both halves are computed.
  write_matrix(index, {.against = Index(collection / "db.idx")}, collection / "whole.matrix");
  const std::vector<float> whole = read_floats(collection / "whole.matrix");
  for (std::size_t i = 0; i < whole.size(); ++i) {
    ASSERT_FLOAT_EQ(whole[i], others[i] + costs[i]);
    ASSERT_EQ(whole[i], whole[i % 24 * 24 + i / 24]);
  }
}

TEST(ContextSearch, AShortlistRefinesOnlyTheNearestByItsChannels) {
  const Collection collection(60, 100);
  const Index index = collection.index(mixed_recipe(collection));
  const std::vector<float> exact = matrix_of(collection, {});
  const Ranking rough = all_neighbors(index, {.k = 6, .metric = {.channels = {"words"}}});
  const Search search{.k = 60, .metric = {.shortlist = {{0, 0.1, {"words"}}}}};
  const auto check = [&](std::size_t row, std::span<const Neighbor> found) {
    std::set<std::uint32_t> expected;
    for (const auto& [distance, model] : rough[row]) expected.insert(model);
    for (const auto [distance, model] : found) {
      EXPECT_EQ(expected.erase(model), 1);
      EXPECT_EQ(distance, exact[row * 60 + model]);
    }
    EXPECT_THAT(expected, ::testing::IsEmpty());
  };
  EXPECT_EQ(neighbors(index, {}, search, check).refined, 60 * 7);
  EXPECT_EQ(matrix_of(collection, {.shortlist = {{.share = 1}}}), exact);
}

TEST(ContextSearch, ShortlistsSpanTilesAndMayBeApproximate) {
  const Collection collection(1100, 20);
  const Index index = collection.index(mixed_recipe(collection));
  Search search{.k = 3, .metric = {.shortlist = {{8, 0, {"words"}}}}};
  const Options small{.memory = 16 << 20};
  const Ranking exact = all_neighbors(index, search, small);
  EXPECT_EQ(exact, ranking_of(matrix_of(collection, search.metric, small), 1100, search, true));

  search.approximate = true;
  const Ranking approximate = all_neighbors(index, search);
  EXPECT_GT(std::inner_product(exact.begin(), exact.end(), approximate.begin(), 0, std::plus(),
                               [](const auto& a, const auto& b) { return a[0] == b[0] ? 1 : 0; }),
            1000);
}

TEST(ContextSearch, RefusesWhatCannotBe) {
  const Collection collection(12, 60);
  const Index index = collection.index(Recipe::parse("[contexts]\nsamples = 9", "text"));
  const auto refuses = [](const Index& searched, const Search& search, const char* cause) {
    EXPECT_THAT([&] { all_neighbors(searched, search); }, throws<UsageError>(cause));
  };
  EXPECT_EQ(all_neighbors(index, {.metric = {.shortlist = {{2}}}})[0].size(), 2);
  refuses(index, {.metric = {.shortlist = Shortlist{}}}, "at least one model");
  refuses(index, {.metric = {.rerank = true, .shortlist = {{2}}}}, "takes no shortlist");
  refuses(index, {.metric = {.shortlist = {{2, 0, {"R"}}}}}, "no channel 'R'");
  EXPECT_THAT([&] { Classifier(index, {.method = ClassifyBy::kClassMeans}); },
              throws<UsageError>("no mean"));
  const Collection plain(12, 60);
  const Index densities = plain.index(small_recipe());
  refuses(densities, {.metric = {.matching = Matching::kSoft}}, "an index with shape contexts");
}

}  // namespace
}  // namespace shapedex::testing
