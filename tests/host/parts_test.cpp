// Indexes with the parts of files.
#include "host/store/catalog.h"
#include "shapedex/error.h"
#include "tests/host/command.h"
#include "tests/support/collection.h"
#include "tools/shapes/collection.h"
#include "tools/shapes/edits.h"

namespace shapedex::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Blobs in a row, each larger than the next, so that their labels follow their order.
std::string plate_of(const std::vector<std::uint64_t>& seeds) {
  RawMesh plate;
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    const RawMesh blob = shapes::scaled(shapes::blob(seeds[i], 200), std::pow(0.6, seeds[i] % 10));
    const auto first = static_cast<std::uint32_t>(plate.vertices.size());
    for (const auto [x, y, z] : blob.vertices)
      plate.vertices.push_back({x + 10.0 * static_cast<double>(i), y, z});
    for (const auto [a, b, c] : blob.faces)
      plate.faces.push_back({a + first, b + first, c + first});
  }
  return shapes::off_text(plate);
}

class Parts : public ::testing::Test {
 protected:
  Parts() {
    for (const std::uint64_t seed : {0, 1, 2})
      folder.write("models/single/" + std::to_string(seed) + ".off", plate_of({seed}));
    folder.write("models/plates/a.off", plate_of({0, 1, 1, 2}));
    folder.write("models/plates/b.off", plate_of({10, 1}));
  }

  IndexSummary update(const fs::path& index, IndexRequest request = {}) const {
    request.paths = {folder / "models"};
    return update_index(index, request, {.device = Device::kCpu});
  }

  [[nodiscard]] std::map<std::string, Record> fresh_contents() const {
    const ScratchFolder other;
    update(other / "db", {.parts = true});
    return contents(other / "db");
  }

  [[nodiscard]] std::vector<std::string> part_names() const {
    const Index index(db);
    std::vector<std::string> names;
    for (std::size_t part = 0; part < index.part_count(); ++part)
      names.emplace_back(index.name(index.size() + part).substr(sizeof "models/plates"));
    return names;
  }

  const ScratchFolder folder;
  const fs::path db = folder / "db";
};

TEST_F(Parts, FollowTheirFilesAndSayWhereTheyAre) {
  EXPECT_EQ(update(db, {.parts = true}).parts, 5);
  EXPECT_THAT(part_names(), ElementsAre("a.off#1", "a.off#2", "a.off#3", "b.off#1", "b.off#2"));
  const Index index(db);
  ASSERT_EQ(index.size(), 5);
  EXPECT_FALSE(index.part(0));
  const PartPlace twice = *index.part(6);
  EXPECT_EQ(index.name(twice.file), "models/plates/a.off");
  EXPECT_EQ(twice.count, 2);
  EXPECT_NEAR(index.part(7)->centre[0], 30, 1);
  EXPECT_NEAR(index.size_of(6)->area, index.size_of(3)->area, 1e-3);
}

TEST_F(Parts, AreFoundButNeverForTheirOwnFile) {
  fs::copy(folder / "models/plates/a.off", folder / "models/plates/c.off");
  update(db, {.parts = true});
  const Index index(db);
  const Ranking ranking = all_neighbors(index, {.k = SIZE_MAX});
  ASSERT_EQ(ranking.size(), 6 + 8);
  const auto shape_of = [&](std::size_t model) {
    const std::size_t file = index.part(model) ? index.part(model)->file : model;
    return file == 2 ? 0 : file;
  };
  for (std::size_t query = 0; query < ranking.size(); ++query) {
    const std::size_t own_parts = shape_of(query) == 0 ? 6 : shape_of(query) == 1 ? 2 : 0;
    EXPECT_EQ(ranking[query].size(), 14 - own_parts - (index.part(query) ? 0 : 1));
    for (const auto& [distance, model] : ranking[query])
      EXPECT_FALSE(index.part(model) && shape_of(model) == shape_of(query));
  }
  std::vector<std::string_view> nearest;
  const Ranking top = all_neighbors(index, {.k = 3});
  for (const auto& [distance, model] : top[4]) nearest.push_back(index.name(model));
  EXPECT_THAT(nearest,
              ::testing::UnorderedElementsAre("models/plates/a.off#2", "models/plates/b.off#2",
                                              "models/plates/c.off#2"));
}

TEST_F(Parts, TheCommandAsksAboutEachAndScoresOnlyFiles) {
  const auto run = [&](const std::vector<std::string>& words) {
    const Outcome outcome = Command(folder.path(), words).wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  };
  run({"index", "models", "-o", "db", "--parts"});
  run({"index", "models", "-o", "plain"});
  EXPECT_EQ(run({"eval", "db"}), run({"eval", "plain"}));
  const std::string rows = run({"query", "db", "models/plates/a.off", "--parts", "-k", "1",
                                "--format=csv", "--under", "models/single"});
  EXPECT_THAT(rows, HasSubstr("query,rank,match,distance,file,count,x,y,z\n"));
  for (const char* row : {"a.off#1,1,models/single/0.off", "a.off#2,1,models/single/1.off",
                          "a.off#3,1,models/single/2.off"})
    EXPECT_THAT(rows, HasSubstr(row));
  EXPECT_THAT(run({"query", "db", "models/plates/b.off#2", "-k", "1", "--format=csv", "--exclude",
                   "single", "--exclude", "b.*"}),
              ::testing::ContainsRegex("a.off#2,[0-9.e-]+,models/plates/a.off,2,"));
}

TEST_F(Parts, AnIndexGainsThemAndKeepsThemThroughChanges) {
  let_files_settle();
  update(db);
  EXPECT_EQ(update(db, {.parts = true}).described, 5);
  EXPECT_EQ(update(db).unchanged, 5);
  EXPECT_TRUE(contents(db) == fresh_contents());

  folder.write("models/plates/a.off", plate_of({0, 2}));
  fs::rename(folder / "models/plates/b.off", folder / "models/plates/d.off");
  fs::remove(folder / "models/single/0.off");
  const IndexSummary summary = update(db, {.prune = true});
  EXPECT_EQ(summary.described, 1);
  EXPECT_EQ(summary.renamed, 1);
  EXPECT_THAT(part_names(), ElementsAre("a.off#1", "a.off#2", "d.off#1", "d.off#2"));
  EXPECT_TRUE(contents(db) == fresh_contents());
  std::uint64_t rows = 0;
  for (const SegmentInfo& segment : Catalog(db).segments()) rows += segment.rows;
  EXPECT_EQ(rows, 4 + 4);
}

TEST_F(Parts, ShardsMergeButNotWithAnIndexThatLacksThem) {
  const std::array shards{folder / "0", folder / "1"};
  for (const unsigned shard : {0, 1})
    update(shards[shard], {.shard = shard, .shards = 2, .parts = true});
  merge_indexes(shards, db);
  EXPECT_TRUE(contents(db) == fresh_contents());
  EXPECT_EQ(Index(db).part(6)->count, 2);
  update(folder / "plain");
  EXPECT_THAT([&] { update_index(db, {.paths = {folder / "models/plates/a.off#1"}}); },
              throws<UsageError>("names a part"));
  EXPECT_THAT([&] { merge_indexes(shards, folder / "plain"); }, throws<UsageError>("--parts"));
}

}  // namespace
}  // namespace shapedex::testing
