#include "host/io/file.h"
#include "shapedex/error.h"
#include "tests/support/collection.h"
#include "tools/shapes/collection.h"

namespace shapedex::testing {
namespace {

Recipe with_axes(const std::string& axes) {
  return Recipe::parse("[[channel]]\nname = 'X'\naxes = [" + axes + "]", "x.toml");
}

TEST(Recipe, SurvivesItsOwnText) {
  Recipe recipe = small_recipe();
  recipe.name = "a \"quoted\"\nname";
  recipe.channels[0].weight = 1.0 / 3;
  for (const Recipe& original :
       {recipe, Recipe::preset("paper"), Recipe::standard(), with_axes("{ feature = 'D' }")}) {
    const Recipe read = Recipe::parse(original.toml(), "text");
    EXPECT_EQ(read, original);
    EXPECT_EQ(read.name, original.name);
  }
}

TEST(Recipe, MistakesAreNamed) {
  const std::pair<const char*, const char*> cases[] = {
      {"{ feature = 'Q' }", "x.toml: line 3: unknown feature 'Q'"},
      {"{ feature = 'R', bin = 3 }", "unknown key 'bin'"},
      {"{ feature = 'Rhat', bins = 3 }", "unknown key 'bins'"},
      {"{ feature = 'R', bins = 2.5 }", "whole number"},
      {"{ feature = 'R', bins = 0 }", "bins must be"},
      {"{ feature = 'R', range = [2, 1] }", "range must rise"},
      {"{ feature = 'R', bandwidth = nan }", "bandwidth must be"},
      {"{ feature = 'Nhat', bandwidth = [1, 2] }", "one or three"},
      {"{ feature = 'A' }, { feature = 'A' }", "occurs twice"},
      {"{ feature = 'Rhat', level = 3 }, { feature = 'Nhat' }",
       "65536 bins is over the limit of 16384"},
      {"{ feature = 'P' }", "P needs surface = \"visible\""},
      {"{ feature = 'Nhat', directions = 'ball' }", R"(must be "octahedron" or "cube")"},
      {"{ feature = 'Nhat', directions = 'cube', level = 1 }", "unknown key 'level'"},
      {"", "no axes"},
      {"{ feature = ", "x.toml: line 3"}};
  for (const auto& one : cases)
    EXPECT_THAT([&] { with_axes(one.first); }, throws<DataError>(one.second));
  EXPECT_THAT([] { Encoder{with_axes("{ feature = 'D', bandwidth = 1 }")}; },
              throws<DataError>("calibrate"));
  EXPECT_THAT([] { Recipe::parse("algorithm = 2", "x"); }, throws<DataError>("algorithm 1, not 2"));
  EXPECT_THAT([] { Recipe::preset("papre"); }, throws<UsageError>("paper"));
}

TEST(Recipe, TheDefaultFitsIn16KiB) {
  EXPECT_LE(Encoder(Recipe::preset("visible")).record_bytes(), 16384);
}

TEST(Recipe, APositionMustBeCentred) {
  Recipe recipe = Recipe::standard();
  recipe.channels[0].axes[0].range = {-1, 2};
  EXPECT_THAT([&] { Encoder{recipe}; }, throws<DataError>("from -x to x"));
}

TEST(Recipe, WritingReplacesOnlyOurOwnFile) {
  const ScratchFolder folder;
  small_recipe().write(folder / "ours.toml");
  Recipe::preset("paper").write(folder / "ours.toml");
  EXPECT_EQ(Recipe::read(folder / "ours.toml"), Recipe::preset("paper"));
  const fs::path theirs = folder.write("theirs.toml", "# tuned over a week\n");
  EXPECT_THROW(small_recipe().write(theirs), UsageError);
  EXPECT_EQ(read_file(theirs), "# tuned over a week\n");
}

TEST(Calibrate, GivesScottsBandwidthAveragedOverMeshes) {
  const ScratchFolder folder;
  folder.write("a.off", shapes::off_text(shapes::sphere(20)));
  folder.write("b.off", shapes::off_text(shapes::sphere(40)));
  const Calibration result =
      calibrate(std::array{folder.path()}, with_axes("{ feature = 'Rhat' }"));
  // A component of a uniform direction has variance 1/3. Triangles at the poles have no area.
  const auto scott = [](double k) { return std::pow(4 / (k * 5), 1.0 / 7) / std::sqrt(3); };
  EXPECT_EQ(result.models, 2);
  EXPECT_THAT(result.recipe.channels[0].axes[0].bandwidth,
              ::testing::Each(::testing::DoubleNear((scott(760) + scott(3120)) / 2, 0.001)));
}

TEST(Calibrate, RangesAreAreaWeightedPercentiles) {
  const ScratchFolder folder;
  RawMesh disc;
  shapes::add_lathed(disc, 300, [](double t) { return std::array{t, 0.0}; });
  folder.write("disc.off", shapes::off_text(disc));
  const auto axes =
      calibrate(std::array{folder.path()}, with_axes("{ feature = 'R' }, { feature = 'D' }"))
          .recipe.channels[0]
          .axes;
  // The share p of a disc lies within sqrt(p) of its radius, which is 1.5 mean radii.
  EXPECT_NEAR((*axes[0].range)[0], 1.5 * std::sqrt(0.01), 0.006);
  EXPECT_NEAR((*axes[0].range)[1], 1.5 * std::sqrt(0.99), 0.006);
  // D is 0 all over, so only the floors keep it usable.
  EXPECT_EQ(axes[1].range, (std::array{0.0, 0.1}));
  EXPECT_DOUBLE_EQ(axes[1].bandwidth[0], 0.1 / 8 / 4);
}

TEST(Calibrate, FitsTheVisibleSurfaceApartFromTheTriangles) {
  const ScratchFolder folder;
  RawMesh nested = shapes::sphere(30);
  shapes::add_ellipsoid(nested, {}, {0.5, 0.5, 0.5}, 30);
  folder.write("nested.off", shapes::off_text(nested));
  Recipe draft = small_visible_recipe();
  draft.channels.push_back(small_recipe().channels[0]);
  const Recipe fitted = calibrate(std::array{folder.path()}, draft).recipe;
  EXPECT_NEAR((*fitted.channels[2].axes[0].range)[0], 1, 0.02);
  EXPECT_NEAR((*fitted.channels.back().axes[0].range)[0], 0.5 / 0.9, 0.02);
  const std::vector<double>& position = fitted.channels[0].axes[0].bandwidth;
  EXPECT_THAT(position, ::testing::Each(position[0]));
  EXPECT_NO_THROW(Encoder{fitted});
}

TEST(Calibrate, ARecipeOfAnyProductThenIndexes) {
  const Collection collection(12, 300);
  const Recipe recipe =
      calibrate(std::array{collection.meshes()},
                with_axes("{ feature = 'R' }, { feature = 'Nhat' }, { feature = 'SI', bins = 16 }"))
          .recipe;
  ASSERT_EQ(recipe.channels[0].bins(), 16384);
  const Index index = collection.index(recipe);
  EXPECT_EQ(index.recipe(), recipe);
  for (const auto& row : all_neighbors(index, {.k = 1}, {}, index)) EXPECT_EQ(row[0].first, 0);
}

}  // namespace
}  // namespace shapedex::testing
