// An index of each released format, written by that release, opens whole.
#include "host/io/file.h"
#include "tests/support/collection.h"

namespace shapedex::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

TEST(ReleasedIndex, Format1KeepsItsDistancesAndItsRecipe) {
  const Collection collection(3, 200);  // The meshes that it was made from.
  const fs::path folder = collection / "old.idx";
  fs::copy(SHAPEDEX_RELEASED "/format1.idx", folder, fs::copy_options::recursive);
  const Index old(folder);
  EXPECT_EQ(old.recipe(), Recipe::preset("paper"));
  EXPECT_THAT(all_neighbors(old, {})[0], ElementsAre(Pair(4.754899F, 1), Pair(5.053363F, 2)));

  const Ranking found = all_neighbors(collection.index(old.recipe()), {.k = 1}, {}, old);
  for (std::uint32_t i = 0; i < old.size(); ++i)
    EXPECT_THAT(found[i], ElementsAre(Pair(::testing::Lt(0.003), i)));

  EXPECT_EQ(update_index(folder, {.paths = {collection.meshes()}, .alias = "new"}).models, 6);
  EXPECT_EQ(Index(folder).recipe(), old.recipe());
}

}  // namespace
}  // namespace shapedex::testing
