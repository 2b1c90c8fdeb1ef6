// From pairs to groups, within one collection and across two.
#include <fmt/core.h>

#include "tests/duplicates/library.h"

namespace shapedex::testing {
namespace {

using namespace shapes;
using ::testing::ElementsAre;
using ::testing::IsSupersetOf;

// Each is within the tolerance of the next, but not of the one after.
RawMesh pinned_slab(int step) {
  RawMesh mesh = box({8, 5.6, 2}, 1);
  const double height = 0.1 + 0.035 * step;
  add_box(mesh, {1, 1, 1 + height / 2}, {0.01, 0.01, height}, 1);
  return mesh;
}

TEST(Groups, DoNotChain) {
  Library library;
  for (int step = 0; step < 5; ++step) library.add_turned(std::to_string(step), pinned_slab(step));
  EXPECT_THAT(library.rows({.allow_changed = true}),
              IsSupersetOf({"1 0 1 changed", "2 2 3 changed", "- 2 4 changed"}));
  EXPECT_EQ(find_duplicates(library.index(), {.allow_changed = true}).groups, 2);
}

TEST(Groups, AModelThatIsNearOnlyAMemberIsListedBesideIt) {
  Library library;
  for (int step = 0; step < 3; ++step) library.add_turned(std::to_string(step), pinned_slab(step));
  EXPECT_THAT(library.rows({.allow_changed = true}),
              IsSupersetOf({"1 0 1 changed", "- 1 2 changed"}));
}

TEST(Groups, TheRepresentativeHasTheMostTrianglesAndThenTheFirstName) {
  Library library;
  const RawMesh mesh = blob(1, 300);
  library.add_turned("a", mesh);
  library.add_turned("b", quartered(mesh));
  library.add_turned("c", quartered(mesh));
  EXPECT_THAT(library.rows(), ElementsAre("1 b a remeshed", "1 b c same geometry"));
}

TEST(Groups, AScaledCopyIsListedEvenIfItIsGroupedWithALookAlike) {
  Library library;
  library.add("a", scaled(pinned_slab(1), 2));
  library.add("b", pinned_slab(0));
  library.add_turned("c", pinned_slab(1));
  EXPECT_THAT(library.rows({.allow_changed = true}),
              ElementsAre("1 b c changed", "- a b changed", "- a c scaled"));
}

TEST(Groups, ACrowdCostsOneCheckEach) {
  Library library;
  for (int i = 0; i < 300; ++i) library.add_turned(std::to_string(i), nut(6, 0.5, 0.8));
  const Duplicates found = find_duplicates(library.index());
  EXPECT_EQ(found.groups, 1);
  EXPECT_EQ(found.pairs.size(), 299);
  EXPECT_EQ(found.checks, 299);
}

TEST(Groups, CrowdsOfEachHandAndSizeStayWholeOnAnyThreadsAndMemory) {
  Library library;
  const RawMesh left = bracket({1, 2, 3.5}, 0.4);
  const std::array kinds{left, mirrored(left), scaled(left, 2), scaled(mirrored(left), 2)};
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    for (int i = 0; i < 60; ++i) library.add_turned(fmt::format("{}-{}", kind, i), kinds[kind]);
  }
  const Index index = library.index();
  const Duplicates found = find_duplicates(index);
  EXPECT_EQ(found.groups, 4);
  EXPECT_EQ(found.pairs.size(), 4 * 59 + 3);
  for (const DuplicatePair& pair : found.pairs)
    EXPECT_EQ(pair.group != 0, pair.a / 60 == pair.b / 60);
  EXPECT_EQ(library.rows({}, {.threads = 1, .memory = 16 << 20}), rows_of(found, index, index));
}

TEST(Against, ListsEveryFileWithACopyInTheOtherAndNoPairWithinOne) {
  Library train;
  Library test;
  train.add("leak", blob(1, 300));
  train.add_turned("leak2", blob(1, 300));
  train.add("own", blob(2, 300));
  train.add_turned("own2", blob(2, 300));
  train.add("same", blob(3, 300));
  train.add("small", blob(4, 300));
  test.add_turned("big", scaled(blob(4, 300), 2));
  test.add_turned("clean", blob(5, 300));
  test.add_turned("clean2", blob(5, 300));
  test.add("same2", blob(3, 300));
  test.add_turned("x", blob(1, 300));
  EXPECT_THAT(train.rows({.against = test.index()}),
              ElementsAre("1 leak x same geometry", "1 leak2 x same geometry",
                          "2 same same2 same bytes", "- small big scaled"));
}

TEST(Against, ALeakIsFoundBesideAMemberThatItsRepresentativeIsTooFarFrom) {
  Library train;
  Library test;
  train.add("0", pinned_slab(0));
  train.add("1", pinned_slab(1));
  test.add_turned("2", pinned_slab(2));
  EXPECT_THAT(train.rows({.against = test.index(), .allow_changed = true}),
              ElementsAre("1 1 2 changed", "- 0 2 changed"));
}

TEST(Against, AFileInBothIndexesIsNotItsOwnCopy) {
  Library library;
  library.add("a", blob(1, 300));
  library.add("b", blob(1, 300));
  library.add("c", blob(2, 300));
  library.add_turned("d", blob(2, 300));
  library.add("lone", blob(3, 300));
  const Index index = library.index();
  const Duplicates found = find_duplicates(index, {.against = index});
  EXPECT_THAT(rows_of(found, index, index), ElementsAre("1 a b same bytes", "2 c d same geometry"));
  EXPECT_EQ(found.reached_twice, 5);
}

}  // namespace
}  // namespace shapedex::testing
