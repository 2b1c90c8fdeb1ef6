// An index of each released format, written by that release, opens whole.
#include <fcntl.h>

#include <fstream>
#include <sstream>

#include "host/io/file.h"
#include "shapedex/arrays.h"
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
  update_index(folder / "new.idx", {.paths = request.paths, .recipe = Recipe::preset("visible")});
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

// Twelve shapes, indexed with a preset by the first release, and the neighbours that it listed. The
// index "code" has a small compact code, from the first release that had those.
class ReleasedPreset : public ::testing::TestWithParam<std::string> {
 protected:
  static constexpr std::uint32_t kModels = 12;

  ReleasedPreset() {
    fs::copy(released_ / "shapes", scratch_ / "shapes", fs::copy_options::recursive);
    fs::copy(released_ / (GetParam() + ".idx"), folder_, fs::copy_options::recursive);
  }

  [[nodiscard]] Ranking released_neighbors(const Index& index) const {
    const auto model_named = [&](const std::string& name) {
      return std::ranges::find(index.names(), name) - index.names().begin();
    };
    Ranking ranking(kModels);
    std::ifstream csv(released_ / (GetParam() + ".csv"));
    std::string line;
    for (std::getline(csv, line); std::getline(csv, line);) {
      std::ranges::replace(line, ',', ' ');
      std::string query, rank, match;
      float distance = 0;
      std::istringstream(line) >> query >> rank >> match >> distance;
      ranking.at(model_named(query)).emplace_back(distance, model_named(match));
    }
    return ranking;
  }

  const fs::path released_ = SHAPEDEX_RELEASED "/presets";
  const ScratchFolder scratch_;
  const fs::path folder_ = scratch_ / "old.idx";
};

TEST_P(ReleasedPreset, OpensWholeWithTheSameNeighboursAndDistances) {
  const Index old(folder_);
  EXPECT_EQ(old.size(), kModels);
  EXPECT_TRUE(old.skipped().empty());
  EXPECT_EQ(old.recipe().name, GetParam());
  if (GetParam() != "code") {
    EXPECT_EQ(old.recipe(), Recipe::preset(GetParam() == "default" ? "visible" : GetParam()));
  }
  EXPECT_EQ(all_neighbors(old, {.k = 3}), released_neighbors(old));
}

TEST_P(ReleasedPreset, DescribesItsMeshesAsItDidThen) {
  const Index old(folder_);
  std::vector<Mesh> meshes;
  for (const std::string& name : old.names()) meshes.emplace_back(scratch_ / name);
  const Ranking released = released_neighbors(old);
  const auto check = [&](std::size_t model, std::span<const Neighbor> found) {
    ASSERT_EQ(found.size(), 1);
    EXPECT_EQ(found[0].model, model);
    // Another instruction set may round a few bins, or a byte of a code, the other way.
    EXPECT_LE(found[0].distance, GetParam() == "code" ? 0.01 : 0.002 * released[model][0].first)
        << old.name(model);
  };
  EXPECT_GT(query(old, meshes, {.k = 1}, check).pairs, 0);
}

TEST_P(ReleasedPreset, GainsSizesFromTheNextRun) {
  const Search fitting{.k = 3, .filter = {.fits = {{1e9, 1e9, 1e9}}}};
  EXPECT_FALSE(Index(folder_).size_of(0));
  EXPECT_THAT([&] { all_neighbors(Index(folder_), fitting); },
              throws<UsageError>("shapedex index"));

  EXPECT_EQ(update_index(folder_, {.paths = {scratch_ / "shapes"}, .alias = "shapes"}).described,
            0);
  const Index index(folder_);
  for (std::size_t model = 0; model < kModels; ++model)
    EXPECT_EQ(index.size_of(model)->sides, Mesh(scratch_ / index.names()[model]).size().sides);
  EXPECT_EQ(all_neighbors(index, fitting), released_neighbors(index));
}

TEST_P(ReleasedPreset, TakesANewModelAndDropsItAgain) {
  const Recipe recipe = Index(folder_).recipe();
  const IndexRequest request{.paths = {scratch_ / "shapes"}, .alias = "shapes", .prune = true};
  const fs::path added = scratch_.write("shapes/wedge.off", "OFF 3 1 0 0 0 0 2 0 0 0 1 0 3 0 1 2");
  EXPECT_EQ(update_index(folder_, request).described, 1);

  const Index grown(folder_);
  ASSERT_EQ(grown.size(), kModels + 1);
  EXPECT_EQ(grown.name(kModels), "shapes/wedge.off");
  EXPECT_EQ(grown.recipe(), recipe);
  const DistanceMatrix matrix = distance_matrix(grown);
  const Ranking released = released_neighbors(grown);
  for (std::size_t row = 0; row < kModels; ++row) {
    EXPECT_GT(matrix.distances.values[row * grown.size() + kModels], 0);
    for (const auto& [distance, model] : released[row])
      EXPECT_EQ(matrix.distances.values[row * grown.size() + model], distance);
  }

  fs::remove(added);
  EXPECT_EQ(update_index(folder_, request).pruned, 1);
  EXPECT_EQ(all_neighbors(Index(folder_), {.k = 3}), released);
}

INSTANTIATE_TEST_SUITE_P(Format1, ReleasedPreset,
                         ::testing::Values("default", "paper", "shape-context", "code"));

}  // namespace
}  // namespace shapedex::testing
