// Which two meshes are a pair, and of what kind.
#include <fmt/core.h>

#include <cmath>

#include "tests/duplicates/library.h"
#include "tools/shapes/decimate.h"
#include "tools/shapes/families.h"

namespace shapedex::testing {
namespace {

using namespace shapes;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::IsEmpty;
using ::testing::StartsWith;

RawMesh left_bracket() { return bracket({1, 2, 3.5}, 0.4); }

TEST(Copies, EachKindIsNamed) {
  Library library;
  Random& random = library.random;
  const RawMesh mesh = blob(1, 4000);
  library.add("a", mesh);
  library.add("bytes", mesh);
  library.write("m/format.stl", binary_stl(mesh));
  library.add_turned("jumbled", unwelded(rewound(reordered(mesh, random), random)));
  library.add_turned("less", decimated(mesh, 0.7, 1e-3));
  library.add_turned("mirror", mirrored(mesh));
  library.add_turned("noisy", noisy(mesh, 3e-4, random));
  library.add_turned("small", scaled(mesh, 1 / 25.4));
  library.add("unlike", blob(2, 4000));
  EXPECT_THAT(library.rows(),
              ElementsAre("1 a bytes same bytes", "1 a format same geometry",
                          "1 a jumbled same geometry", "1 a less remeshed", "- a mirror mirrored",
                          "- a noisy changed", "- a small scaled"));
}

TEST(Copies, TheTransformTakesBOntoA) {
  Library library;
  const RawMesh a = blob(3, 500);
  const RawMesh b = rotated(scaled(mirrored(a), 4), library.random);
  library.add("a", a);
  library.add("b", b);
  const DuplicatePair pair = find_duplicates(library.index()).pairs.at(0);
  EXPECT_TRUE(pair.mirrored);
  EXPECT_NEAR(pair.scale, 0.25, 1e-6);
  for (std::size_t i = 0; i < a.vertices.size(); ++i) {
    const auto [x, y, z] = b.vertices[i];
    for (int axis = 0; axis < 3; ++axis) {
      const auto& row = pair.transform[axis];
      ASSERT_NEAR(row[0] * x + row[1] * y + row[2] * z + row[3], a.vertices[i][axis], 1e-5);
    }
  }
}

TEST(Copies, EveryFamilyIsFoundUnderNoise) {
  Library library;
  Rows expected;
  for (const Family& family : families()) {
    const std::string name(family.name);
    const RawMesh mesh = family.make(library.random, 600);
    library.add(name, quartered(mesh));
    library.add_turned(name + "2", noisy(mesh, 3e-4, library.random));
    expected.push_back(fmt::format("{0} {1} {1}2", expected.size() + 1, name));
  }
  Rows rows = library.rows({.allow_changed = true});
  for (std::string& row : rows) row.erase(row.rfind(' '));
  EXPECT_EQ(rows, expected);
}

TEST(Copies, ASymmetricPartIsNeverMirrored) {
  Random random(2);
  std::vector<RawMesh> parts{box({1, 1, 1}, 1), sphere(12), plate(1, 2, 1), bolt(0.6, 5)};
  for (std::size_t i = 0; i < 8; ++i) parts.push_back(symmetric_part(i, random));
  for (const RawMesh& part : parts) {
    SCOPED_TRACE(&part - parts.data());
    EXPECT_THAT(rows_for(quartered(part), mirrored(part)), ElementsAre("1 a b remeshed"));
    EXPECT_THAT(
        rows_for(quartered(part), noisy(mirrored(part), 2e-4, random), {.allow_changed = true}),
        ElementsAre("1 a b changed"));
  }
}

// They pull the centre and the principal axes far from the original's.
TEST(Copies, FacesGivenTwiceDoNotHideACopy) {
  const RawMesh mesh = blob(4, 800);
  RawMesh doubled = mesh;
  for (int repeat = 0; repeat < 3; ++repeat)
    doubled.faces.insert(doubled.faces.end(), mesh.faces.begin(), mesh.faces.begin() + 250);
  EXPECT_THAT(rows_for(doubled, mesh), ElementsAre("1 a b remeshed"));
}

TEST(Copies, OneIsFoundAmongPartsWithTheSameOutline) {
  Library library;
  for (int i = 0; i < 50; ++i) library.add("tag" + std::to_string(10 + i), name_tag(i));
  library.add_turned("turned", name_tag(27));
  library.add_turned("big", scaled(name_tag(41), 3));
  Rows rows = library.rows();
  std::erase_if(rows, [](const std::string& row) { return row.ends_with("changed"); });
  EXPECT_THAT(rows, ElementsAre("1 tag37 turned same geometry", "- big tag51 scaled"));
}

TEST(Copies, ALooserToleranceFindsLevelsOfDetail) {
  const RawMesh mesh = blob(5, 3000);
  const RawMesh coarse = decimated(mesh, 0.1, 1);
  EXPECT_THAT(rows_for(mesh, coarse), IsEmpty());
  EXPECT_THAT(rows_for(mesh, coarse, {.tolerance = 0.03}), ElementsAre("- a b changed"));
  EXPECT_THAT(rows_for(mesh, coarse, {.tolerance = 0.03, .allow_changed = true}),
              ElementsAre("1 a b changed"));
}

TEST(Copies, AnExactCopyThatIsBarelyLargerIsScaled) {
  EXPECT_THAT(rows_for(left_bracket(), scaled(left_bracket(), 1.003)), ElementsAre("- a b scaled"));
}

TEST(LookAlikes, AreInNoGroupWhateverIsAllowed) {
  const RawMesh sign = drilled_plate(3, 4, 0, 0, 0.5);
  RawMesh hollow = box({2, 3, 4}, 2);
  add_box(hollow, {0.3, 0.4, 0.5}, {0.02, 0.02, 0.02}, 1);
  const std::vector<std::array<RawMesh, 2>> pairs{
      {gear(20, 0.3, 0.4), gear(21, 0.3, 0.4)},
      {bolt(0.6, 4), bolt(0.6, 4.2)},
      {bolt(0.6, 60), bolt(0.6, 63)},
      {drilled_plate(5, 4, 6, 0.15, 0.2), drilled_plate(5, 4, 7, 0.15, 0.2)},
      {sign, embossed(sign, {2, 3, 0.5}, 0.2, 0.1)},
      {box({2, 3, 4}, 2), hollow}};
  for (const auto& pair : pairs) {
    const DuplicateRequest any{.allow_scaled = true, .allow_mirrored = true, .allow_changed = true};
    EXPECT_THAT(rows_for(pair[0], pair[1], any),
                Each(AllOf(StartsWith("- "), EndsWith(" changed"))))
        << &pair - pairs.data();
  }
}

// A pin that no sample would meet, on a slab whose diameter is 10.
TEST(LookAlikes, TheToleranceIsAShareOfTheDiameter) {
  const RawMesh slab = box({8, std::sqrt(32), 2}, 1);
  const auto pair_with_pin = [&](double height) {
    RawMesh pinned = slab;
    add_box(pinned, {1, 1, 1 + height / 2}, {1e-3, 1e-3, height}, 1);
    Library library;
    library.add("a", slab);
    library.add_turned("b", pinned);
    return find_duplicates(library.index(), {.allow_changed = true}).pairs.at(0);
  };
  EXPECT_NEAR(pair_with_pin(0.045).deviation, 0.0045, 1e-4);
  EXPECT_EQ(pair_with_pin(0.045).group, 1);
  EXPECT_EQ(pair_with_pin(0.055).group, 0);
}

TEST(Allow, EachWordGroupsItsOwnKind) {
  const RawMesh left = left_bracket();
  const RawMesh large = scaled(left, 4.0 / 3);
  const DuplicateRequest any_size{.allow_scaled = true};
  const DuplicateRequest any_hand{.allow_mirrored = true};
  EXPECT_THAT(rows_for(left, large, any_size), ElementsAre("1 a b scaled"));
  EXPECT_THAT(rows_for(left, large, any_hand), ElementsAre("- a b scaled"));
  EXPECT_THAT(rows_for(left, mirrored(left), any_size), ElementsAre("- a b mirrored"));
  EXPECT_THAT(rows_for(left, mirrored(left), any_hand), ElementsAre("1 a b mirrored"));
  EXPECT_THAT(rows_for(left, mirrored(large), any_hand), ElementsAre("- a b mirrored"));
  EXPECT_THAT(rows_for(left, mirrored(large), {.allow_scaled = true, .allow_mirrored = true}),
              ElementsAre("1 a b mirrored"));
}

}  // namespace
}  // namespace shapedex::testing
