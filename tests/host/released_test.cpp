// An index of each released format, written by that release, opens whole.
#include <fcntl.h>

#include "host/io/file.h"
#include "shapedex/error.h"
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

TEST(ReleasedIndex, ASegmentWithoutBlockSumsIsCheckedWhole) {
  const ScratchFolder folder;
  fs::copy(SHAPEDEX_RELEASED "/format1.idx", folder / "old.idx", fs::copy_options::recursive);
  File(folder / "old.idx/segments/00000001.seg", O_WRONLY)
      .write_at(2000, std::as_bytes(std::span("rot")));
  EXPECT_THAT([&] { all_neighbors(Index(folder / "old.idx"), {}); }, throws<DataError>("checksum"));
}

TEST(ReleasedIndex, OnlyItsScatteredMeshesAreDescribedAgainAndOnlyOnce) {
  const ScratchFolder folder;
  fs::copy(SHAPEDEX_RELEASED "/scattered", folder / "scattered");
  fs::copy(SHAPEDEX_RELEASED "/scattered.idx", folder / "old.idx", fs::copy_options::recursive);
  merge_indexes(std::array{folder / "old.idx"}, folder / "merged.idx");
  let_files_settle();
  const IndexRequest request{.paths = {folder / "scattered"}};
  update_index(folder / "new.idx", request);
  const auto expected = contents(folder / "new.idx");
  const auto before = contents(folder / "old.idx");

  for (const fs::path& index : {folder / "old.idx", folder / "merged.idx"}) {
    EXPECT_EQ(update_index(index, request).described, 2);
    const auto after = contents(index);
    EXPECT_TRUE(after.at("scattered/plain.off") == before.at("scattered/plain.off"));
    for (const char* name : {"scattered/pair.off", "scattered/specked.off"})
      EXPECT_TRUE(after.at(name) == expected.at(name)) << name;
    const auto no_note = [](std::string_view text) { ADD_FAILURE() << text; };
    EXPECT_EQ(update_index(index, request, {.note = no_note}).unchanged, 3);
  }
}

}  // namespace
}  // namespace shapedex::testing
