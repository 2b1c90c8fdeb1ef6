// Another tessellation is a copy, and the smallest change of design is not.
#include <fmt/core.h>

#include <cmath>
#include <cstdlib>

#include "host/io/file.h"
#include "tests/duplicates/library.h"
#include "tools/shapes/drawn_parts.h"

namespace shapedex::testing {
namespace {

using namespace shapes;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

using Design = std::function<RawMesh(const Faceting&)>;

double spread_between(Random& random, double low, double high) {
  return std::exp(random.between(std::log(low), std::log(high)));
}

// The part, and then each change to it.
std::vector<Design> plate_and_changes(Random& random) {
  const Vertex sides{spread_between(random, 60, 1000), spread_between(random, 14, 300),
                     spread_between(random, 0.2, 12)};
  std::vector<Hole> holes;
  for (int i = 0; i < 3; ++i) {
    holes.push_back({sides[0] * (i + random.between(0.3, 0.7)) / 3,
                     random.between(5.5, sides[1] - 5.5), spread_between(random, 0.5, 5)});
  }
  const auto design = [](const Vertex& own, const std::vector<Hole>& drilled) -> Design {
    return [=](const Faceting& faceting) { return holed_plate(own, drilled, faceting); };
  };
  std::vector<Hole> moved = holes;
  const double way = random.between(0, 6.3);
  moved[0].x += 0.2 * std::cos(way);
  moved[0].y += 0.2 * std::sin(way);
  std::vector<Hole> wider = holes;
  wider[1].radius += 0.1;
  return {design(sides, holes),
          design(sides, moved),
          design(sides, wider),
          design(sides, {holes[0], holes[2]}),
          design({sides[0], sides[1], sides[2] + 0.1}, holes),
          design({sides[0], sides[1] + 0.1, sides[2]}, holes)};
}

std::vector<Design> tube_and_changes(Random& random) {
  const double radius = spread_between(random, 2, 8);
  const double wall = radius * random.between(0.1, 0.6);
  const double length = spread_between(random, 0.5, 1000);
  const auto design = [=](double outside, double inside, double end) -> Design {
    return [=](const Faceting& faceting) {
      return tube(radius + outside, wall + outside + inside, length + end, faceting);
    };
  };
  return {design(0, 0, 0), design(0.1, 0, 0), design(0, 0.1, 0), design(0, 0, 0.1)};
}

std::vector<Design> cup_and_changes(Random& random) {
  const double radius = random.between(4, 8);
  const double height = spread_between(random, 5, 200);
  const auto design = [=](double outside, double wall) -> Design {
    return [=](const Faceting& faceting) {
      return cup(radius + outside, wall, height, 1.5, faceting);
    };
  };
  return {design(0, 2), design(0.1, 2.1), design(0, 2.1)};
}

Faceting any_faceting(Random& random) {
  return {static_cast<std::uint32_t>(spread_between(random, 16, 100)),
          random.below(2) == 0 ? 0 : random.between(0, 1)};
}

// Each design is there twice. So every pair of files is tried, and any false copy spoils a group.
TEST(Rule, AnotherTessellationIsGroupedAndNoChangeIs) {
  const char* const given = std::getenv("SHAPEDEX_SEEDS");
  for (int seed = 0; seed < (given != nullptr ? std::stoi(given) : 24); ++seed) {
    Library library;
    Random& random = library.random = Random(seed);
    const auto designs =
        std::array{plate_and_changes, tube_and_changes, cup_and_changes}[seed % 3](random);
    std::vector<std::string> expected;
    for (std::size_t i = 0; i < designs.size(); ++i) {
      library.write(fmt::format("m/{}a.stl", i), binary_stl(designs[i](any_faceting(random))));
      const RawMesh other = designs[i](any_faceting(random));
      library.write(fmt::format("m/{}b.stl", i),
                    binary_stl(rotated(random.below(3) == 0 ? quartered(other) : other, random)));
      expected.push_back(fmt::format("{0}{0}", i));
    }
    const Index index = library.index();
    std::vector<std::string> grouped;
    for (const DuplicatePair& pair : find_duplicates(index).pairs) {
      if (pair.group != 0) grouped.push_back({index.name(pair.a)[2], index.name(pair.b)[2]});
    }
    EXPECT_EQ(grouped, expected) << "seed " << seed;
  }
}

// These two were drawn with other proportions, and their areas differ by 2%.
TEST(Rule, TwoRoughBowlsAreNotCopies) {
  const Library library;
  write_collection(library / "all", 1044, 500, 1);
  const fs::path bowls = library / "all/bowl";
  update_index(library / "db.idx", {.paths = {bowls / "bowl_032.stl", bowls / "bowl_086.stl"}},
               {.device = Device::kCpu});
  EXPECT_EQ(find_duplicates(Index(library / "db.idx")).groups, 0);
}

// Its mirror image fits it too, and may be met first.
TEST(Rule, AFlatPartIsNeverMirrored) {
  const RawMesh sheet = holed_plate({500, 40, 0.3}, {{60, 9, 1}, {310, 25, 2}}, {24});
  for (int seed = 0; seed < 8; ++seed) {
    Library library;
    library.random = Random(seed);
    library.add("a", quartered(sheet));
    library.add_turned("b", mirrored(sheet));
    EXPECT_THAT(library.rows(), ElementsAre("1 a b remeshed")) << "seed " << seed;
  }
}

TEST(Rule, LookAlikesFromAnotherMesherMakeNineteenGroupsOfTwo) {
  const Library library;
  update_index(library / "db.idx", {.paths = {SHAPEDEX_NEAR_PARTS}}, {.device = Device::kCpu});
  const Index index(library / "db.idx");
  const Duplicates found = find_duplicates(index);
  EXPECT_EQ(found.groups, 19);
  const auto design = [&](std::uint32_t model) {
    return fs::path(index.name(model)).replace_extension().replace_extension();
  };
  for (const DuplicatePair& pair : found.pairs) {
    EXPECT_EQ(pair.group != 0, design(pair.a) == design(pair.b)) << design(pair.a);
    EXPECT_EQ(pair.kind, pair.group != 0 ? CopyKind::kRemeshed : CopyKind::kChanged);
  }
}

// Round numbers look like a file with few digits.
TEST(Rule, RoundNumbersAreNotTakenForRounding) {
  Library library;
  library.add("a", holed_plate({1000, 20, 3}, {}, {8}));
  library.add("b", holed_plate({1000, 20, 3.1}, {}, {8}));
  EXPECT_THAT(library.rows(), ElementsAre("- a b changed"));
}

TEST(Rule, AFileWithFewDigitsIsACopy) {
  Random random(1);
  const RawMesh part = holed_plate({30, 20, 4}, {{8, 7, 2}, {20, 12, 3}}, {48});
  Library library;
  library.add("a", part);
  library.add("b", mapped(rotated(part, random), [](Vertex p) {
                for (double& x : p) x = std::round(x * 1000) / 1000;
                return p;
              }));
  EXPECT_THAT(library.rows(), ElementsAre("1 a b same geometry"));
}

TEST(Rule, ACoarseCurveHidesNoLettering) {
  const RawMesh coarse = tube(20, 5, 30, {12, 0.5});
  RawMesh marked = coarse;
  add_box(marked, {19.35, 0, 15}, {0.2, 3, 3}, 1);
  EXPECT_THAT(rows_for(marked, coarse), ElementsAre("- a b changed"));
}

TEST(Rule, ADesignedPolygonIsNoCoarseCircle) {
  for (const std::uint32_t sides : {6, 8}) {
    EXPECT_THAT(rows_for(tube(5, 2, 1000, {64}), tube(5, 2, 1000, {sides})),
                ElementsAre("- a b changed"));
  }
}

TEST(Rule, AThreadOfTheOtherHandIsMirrored) {
  RawMesh screw;
  add_patch(screw, 24, 400, [](double u, double v) -> Vertex {
    const double turn = 2 * M_PI * u;
    const double radius = 1.4 + 0.1 * std::sin(2 * M_PI * 50 * v - turn);
    return {radius * std::cos(turn), radius * std::sin(turn), 100 * v};
  });
  EXPECT_THAT(rows_for(screw, mirrored(screw)), ElementsAre("- a b mirrored"));
}

TEST(Changed, ASpeckPullsNothingOutOfLine) {
  const RawMesh part = holed_plate({30, 20, 4}, {{8, 7, 2}}, {24});
  RawMesh specked = part;
  add_box(specked, {3000, 0, 0}, {0.1, 0.1, 0.1}, 1);
  Library library;
  library.add("a", specked);
  library.add_turned("b", part);
  const DuplicatePair pair = find_duplicates(library.index()).pairs.at(0);
  EXPECT_EQ(pair.kind, CopyKind::kChanged);
  EXPECT_GT(pair.shared, 0.99);
  EXPECT_NEAR(pair.gap, 2970, 1);
}

TEST(Changed, MostOfTheSurfaceInCommonIsListedButNeverGrouped) {
  const RawMesh whole = blob(1, 3000);
  const auto cropped = [&](double share) {
    RawMesh mesh = whole;
    mesh.faces.resize(static_cast<std::size_t>(share * mesh.faces.size()));
    return mesh;
  };
  EXPECT_THAT(rows_for(whole, cropped(0.85), {.allow_changed = true}),
              ElementsAre("- a b changed"));
  EXPECT_THAT(rows_for(whole, cropped(0.5)), IsEmpty());
}

TEST(Changed, TheToleranceMayBeALength) {
  const RawMesh thin = tube(4, 1, 500, {32});
  const RawMesh thick = tube(4.3, 1.3, 500, {32});
  EXPECT_THAT(rows_for(thin, thick, {.allow_changed = true, .tolerance_mm = 0.35}),
              ElementsAre("1 a b changed"));
  EXPECT_THAT(rows_for(thin, thick, {.allow_changed = true, .tolerance_mm = 0.25}), IsEmpty());
  // It bounds what facets may explain, too.
  const RawMesh coarse = tube(4, 1, 500, {12});
  EXPECT_THAT(rows_for(thin, coarse), ElementsAre("1 a b remeshed"));
  EXPECT_THAT(rows_for(thin, coarse, {.tolerance_mm = 0.05}), ElementsAre("- a b changed"));
}

TEST(Changed, ACopyIsFoundAmongPlatesThatDifferOnlyInTheirHoles) {
  Library library;
  Rows expected;
  for (int i = 100; i < 200; ++i) {
    std::vector<Hole> holes;
    for (const double left : {0, 40, 80})
      holes.push_back({left + library.random.between(5, 35), library.random.between(5, 75), 2.5});
    library.add(std::to_string(i), holed_plate({120, 80, 3}, holes, {16}));
    if (i % 20 != 0) continue;
    library.add_turned(fmt::format("{}fine", i), holed_plate({120, 80, 3}, holes, {50}));
    expected.push_back(fmt::format("{0} {1}fine {1} remeshed", expected.size() + 1, i));
  }
  const Index index = library.index();
  const Duplicates found = find_duplicates(index);
  Rows grouped = rows_of(found, index, index);
  std::erase_if(grouped, [](const std::string& row) { return row.starts_with('-'); });
  EXPECT_EQ(grouped, expected);
  EXPECT_LT(found.checks, 4 * index.size());
}

}  // namespace
}  // namespace shapedex::testing
