// Handedness and size.
#include <fmt/core.h>

#include <cmath>

#include "shapedex/error.h"
#include "tests/support/collection.h"
#include "tools/shapes/collection.h"
#include "tools/shapes/edits.h"

namespace shapedex::testing {
namespace {

// Distances between some meshes, which are numbered as they are added.
class Pairs {
 public:
  void add(const RawMesh& mesh) { add("off", shapes::off_text(mesh)); }
  void add(std::string_view ending, const std::string& bytes) {
    folder_.write(fmt::format("models/{:02}.{}", count_++, ending), bytes);
  }

  /// From the first to each.
  std::vector<float> distances(const Recipe& recipe, const Metric& metric) const {
    write_matrix(folder_.index(recipe), {.metric = metric}, folder_ / "d.matrix");
    std::vector<float> values = read_floats(folder_ / "d.matrix");
    values.resize(count_);
    return values;
  }

 private:
  Collection folder_{0, 0};
  std::size_t count_ = 0;
};

RawMesh scaled(const RawMesh& mesh, double x, double y, double z) {
  return shapes::mapped(mesh, [&](const Vertex& p) {
    return Vertex{x * p[0], y * p[1], z * p[2]};
  });
}

TEST(Metric, TellsMirrorImagesFromTurnedCopiesWhateverThePosesHandedness) {
  constexpr std::size_t kEach = 3;
  for (const Recipe& recipe :
       {Recipe::preset("paper"), Recipe::preset("visible"), Recipe::standard()}) {
    for (const std::uint64_t seed : {1, 2}) {
      shapes::Random random(seed);
      const RawMesh shape = shapes::blob(seed, 600);
      Pairs pairs;
      for (std::size_t i = 0; i < 2 * kEach; ++i)
        pairs.add(shapes::rotated(scaled(shape, i < kEach ? 1 : -1, 1, 1), random));
      const std::vector<float> alike = pairs.distances(recipe, {});
      const float noise = std::max(*std::max_element(alike.begin(), alike.end()), 0.01F);
      for (const bool invariant : {true, false}) {
        const std::vector<float> apart =
            pairs.distances(recipe, {.invariant = invariant, .distinguish_mirrors = true});
        for (std::size_t i = 0; i < kEach; ++i) {
          EXPECT_LT(apart[i], 2 * noise) << recipe.name << seed;
          EXPECT_GT(apart[kEach + i], 5 * noise) << recipe.name << seed;
        }
      }
    }
  }
}

TEST(Metric, ASymmetricPartIsItsOwnMirrorImage) {
  RawMesh bracket = shapes::box({6, 2, 1}, 24);
  shapes::add_box(bracket, {2.5, 0, 2}, {1, 2, 3}, 24);
  Pairs pairs;
  pairs.add(bracket);
  pairs.add(scaled(bracket, -1, 1, 1));
  EXPECT_LT(pairs.distances(Recipe::standard(), {.distinguish_mirrors = true})[1], 0.05);
}

TEST(Metric, SizeAddsItsWeightForEachDoubling) {
  const RawMesh shape = shapes::blob(1, 200);
  Pairs pairs;
  for (const double size : {1.0, 2.0, 0.125, 1.05}) pairs.add(scaled(shape, size, size, size));
  const std::vector<float> plain = pairs.distances(small_recipe(), {});
  const std::vector<float> sized = pairs.distances(small_recipe(), {.size_weight = 0.5});
  const std::array doublings{0.0, 1.0, 3.0, std::log2(1.05)};
  for (std::size_t i = 0; i < doublings.size(); ++i)
    EXPECT_NEAR(sized[i] - plain[i], 0.5 * doublings[i], 0.5 / 1024 + 1e-6) << i;

  EXPECT_THROW(pairs.distances(small_recipe(), {.size_weight = NAN}), UsageError);
  EXPECT_THROW(pairs.distances(small_recipe(), {.assumed_metres_per_unit = 0}), UsageError);
}

TEST(Metric, SizesAreInMetresAndFilesWithoutAUnitTakeTheAssumedOne) {
  const auto triangle_in = [](std::string_view unit, double side) {
    std::string vertices;
    for (const auto& [x, y] : {std::pair{0.0, 0.0}, {side, 0.0}, {0.0, 2 * side}}) {
      vertices += fmt::format(
          "<vertex><coordinates><x>{}</x><y>{}</y><z>0</z></coordinates></vertex>", x, y);
    }
    return fmt::format(
        "<amf unit=\"{}\"><object "
        "id=\"0\"><mesh><vertices>{}</vertices><volume><triangle><v1>0</v1>"
        "<v2>1</v2><v3>2</v3></triangle></volume></mesh></object></amf>",
        unit, vertices);
  };
  Pairs pairs;
  pairs.add("amf", triangle_in("millimeter", 254));
  pairs.add("amf", triangle_in("inch", 10));
  pairs.add("off", "OFF\n3 1 0\n0 0 0\n254 0 0\n0 508 0\n3 0 1 2\n");
  using ::testing::FloatNear;
  EXPECT_THAT(pairs.distances(small_recipe(), {.size_weight = 1}),
              ::testing::Each(FloatNear(0, 0.01)));
  EXPECT_THAT(pairs.distances(small_recipe(), {.size_weight = 1, .assumed_metres_per_unit = 0.004}),
              ::testing::ElementsAre(0, FloatNear(0, 0.01), FloatNear(2, 0.01)));
}

}  // namespace
}  // namespace shapedex::testing
