#include <fcntl.h>

#include <numeric>
#include <thread>

#include "host/io/npy.h"
#include "host/store/catalog.h"
#include "host/store/snapshot.h"
#include "shapedex/error.h"
#include "shapedex/verify.h"
#include "tests/support/collection.h"
#include "tools/shapes/collection.h"

namespace shapedex::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string mesh_text(std::uint64_t seed) { return shapes::off_text(shapes::blob(seed, 60)); }

class Indexing : public ::testing::Test {
 protected:
  IndexSummary update(IndexRequest request = {}) {
    if (request.paths.empty()) request.paths = {meshes};
    return update_index(db, request, {.device = Device::kCpu});
  }

  [[nodiscard]] std::vector<std::string> names() const {
    const Index index(db);
    return {index.names().begin(), index.names().end()};
  }

  [[nodiscard]] std::uint64_t segment_bytes() const {
    std::uint64_t bytes = 0;
    for (const auto& file : fs::directory_iterator(db / "segments")) bytes += file.file_size();
    return bytes;
  }

  // What one uninterrupted run makes of the folder as it is now.
  [[nodiscard]] std::map<std::string, Record> fresh_contents() const {
    const ScratchFolder other;
    update_index(other / "db", {.paths = {meshes}}, {.device = Device::kCpu, .threads = 1});
    return contents(other / "db");
  }

  const Collection folder{24, 60};
  const fs::path meshes = folder.meshes();
  const fs::path db = folder / "db.idx";
};

TEST_F(Indexing, OnlyNewAndChangedFilesAreDescribed) {
  let_files_settle();
  EXPECT_EQ(update().described, 24);
  EXPECT_EQ(update().unchanged, 24);

  folder.write("models/new.off", mesh_text(1));
  folder.write("models/ring/ring_000.off", mesh_text(2));
  fs::copy(meshes / "vase/vase_000.off", meshes / "copy.off");
  fs::rename(meshes / "gear/gear_000.off", meshes / "moved.off");
  fs::last_write_time(meshes / "bowl/bowl_000.off", fs::file_time_type::clock::now());
  const IndexSummary summary = update();
  EXPECT_EQ(summary.described, 2);
  EXPECT_EQ(summary.copies, 3);
  EXPECT_EQ(summary.renamed, 1);
  EXPECT_EQ(summary.missing, 0);
  EXPECT_TRUE(contents(db) == fresh_contents());
}

TEST_F(Indexing, AChangeThatKeepsSizeAndDateIsStillSeen) {
  const fs::path file = folder.write("models/a.stl", shapes::binary_stl(shapes::blob(1, 60)));
  const auto date = fs::last_write_time(file);
  let_files_settle();
  update();
  folder.write(file, shapes::binary_stl(shapes::blob(2, 60)));
  fs::last_write_time(file, date);
  EXPECT_EQ(update().described, 1);
}

TEST_F(Indexing, AFileReachedTwiceIsOneModelAndLinkLoopsEnd) {
  const auto expected = fresh_contents();
  fs::create_directory_symlink("..", meshes / "ring/loop");
  fs::create_directory_symlink("vase", meshes / "also_vase");
  fs::create_symlink("gear/gear_000.off", meshes / "a_link.off");
  fs::create_hard_link(meshes / "gear/gear_001.off", meshes / "z_hard.off");
  update({.paths = {meshes / "ring", meshes / "", meshes / "ring/../bowl/bowl_000.off", meshes}});
  EXPECT_TRUE(contents(db) == expected);

  // Also when a later run comes by another way.
  fs::create_directory(folder / "elsewhere");
  fs::create_hard_link(meshes / "bowl/bowl_001.off", folder / "elsewhere/hard.off");
  fs::create_directory_symlink(meshes / "chair", folder / "elsewhere/chairs");
  update({.paths = {folder / "elsewhere", meshes / "table"}});
  EXPECT_TRUE(contents(db) == expected);
  EXPECT_EQ(update({.paths = {folder.path()}}).models, 24);
}

TEST_F(Indexing, RootsGiveNames) {
  folder.write("a/parts/x.off", mesh_text(1));
  folder.write("b/parts/x.off", mesh_text(2));
  update({.paths = {folder / "a/parts", folder / "b/parts", meshes / "ring/ring_000.off",
                    meshes / "vase/vase_000.off"}});
  update({.paths = {meshes / "gear"}, .exclude = {"*_001.*"}, .alias = "cogs"});
  EXPECT_THAT(names(), ElementsAre("cogs/gear_000.off", "models/ring/ring_000.off",
                                   "models/vase/vase_000.off", "parts-2/x.off", "parts/x.off"));
}

TEST_F(Indexing, ExcludedFilesAreLeftOutButNeverPruned) {
  EXPECT_EQ(
      update({.exclude = {"ring", "models/vase/*", "gear_001.off", "m*", "b*_001.off/",
                          folder.path().filename().string() + "/*", (meshes / "chair").string()}})
          .models,
      14);
  update();
  EXPECT_EQ(update({.exclude = {"ring"}, .prune = true}).models, 24);
}

TEST_F(Indexing, MissingFilesStayUntilPrunedWhichGivesTheSpaceBack) {
  update();
  const std::uint64_t bytes = segment_bytes();
  fs::rename(meshes, folder / "unplugged");
  EXPECT_EQ(update().missing, 24);
  EXPECT_THAT([&] { update({.prune = true}); }, throws<FileError>("nothing was pruned"));
  fs::create_directory(meshes);
  EXPECT_THAT([&] { update({.prune = true}); }, throws<FileError>("nothing was pruned"));
  fs::rename(folder / "unplugged", meshes);

  fs::copy(meshes / "ring/ring_000.off", meshes / "copy.off");
  update();
  fs::remove_all(meshes / "ring");
  std::vector<std::string> missing;
  EXPECT_EQ(update({.missing = [&](std::string_view name) { missing.emplace_back(name); }}).models,
            25);
  EXPECT_THAT(missing, ElementsAre("models/ring/ring_000.off", "models/ring/ring_001.off"));
  EXPECT_EQ(update({.paths = {meshes / "vase"}, .prune = true}).pruned, 0);
  EXPECT_EQ(update({.prune = true}).pruned, 2);
  EXPECT_LT(segment_bytes(), bytes / 24 * 23 + 512);  // Each field is padded to a cache line.
  EXPECT_TRUE(contents(db) == fresh_contents());
}

TEST_F(Indexing, AMovedCollectionIsFollowedButALookalikeIsNot) {
  update();
  const auto expected = contents(db);
  fs::rename(meshes, folder / "renamed");
  const Collection lookalike(24, 60, 2);
  EXPECT_EQ(update({.paths = {lookalike.meshes()}}).models, 48);
  EXPECT_EQ(update({.paths = {folder / "renamed"}}).described, 0);
  EXPECT_EQ(Index(db).size(), 48);
  EXPECT_EQ(Index(db).roots()[0].path, folder / "renamed");
  for (const auto& [name, record] : expected) EXPECT_TRUE(contents(db).at(name) == record) << name;
}

TEST_F(Indexing, OnlyForcePrunesWhatLooksUnplugged) {
  folder.write("drive/a.off", mesh_text(1));
  fs::create_directory_symlink(folder / "drive", meshes / "linked");
  update();
  fs::remove_all(folder / "drive");
  EXPECT_EQ(update({.prune = true}).missing, 1);
  fs::remove_all(meshes);
  EXPECT_EQ(update({.prune = true, .force = true}).pruned, 25);
  EXPECT_TRUE(Index(db).roots().empty());
}

TEST_F(Indexing, AFewCopiesDoNotPassForAMovedCollection) {
  update();
  fs::create_directory(folder / "few");
  for (const char* name : {"airplane", "bottle", "bowl", "bracket"})
    fs::copy(meshes / name, folder / "few" / name);
  fs::rename(meshes, folder / "away");
  EXPECT_EQ(update({.paths = {folder / "few"}, .prune = true}).models, 32);
  fs::remove_all(folder / "away/ring");
  EXPECT_EQ(update({.paths = {folder / "away"}, .prune = true}).missing, 2);
}

TEST_F(Indexing, NamesDoNotDependOnHistory) {
  const auto expected = fresh_contents();
  update({.paths = {meshes / "gear"}});
  update_index(folder / "whole", {.paths = {meshes}}, {.device = Device::kCpu});
  merge_indexes(std::array{db, folder / "whole"}, folder / "merged");
  EXPECT_TRUE(contents(folder / "merged") == expected);
  EXPECT_EQ(update().described, 22);
  EXPECT_TRUE(contents(db) == expected);

  fs::rename(meshes, folder / "big");
  fs::create_directory_symlink(folder / "big", meshes);
  update();
  EXPECT_TRUE(contents(db) == expected);

  folder.write("outside/a.off", mesh_text(1));
  fs::create_directory_symlink(folder / "outside", meshes / "linked");
  update();
  EXPECT_EQ(update({.paths = {folder / "outside"}}).models, 25);
}

TEST_F(Indexing, AListedCollectionCanMoveAndShrink) {
  const auto list = [](const fs::path& root) {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(root)) {
      if (entry.is_regular_file()) files.push_back(entry.path());
    }
    return files;
  };
  update({.paths = list(meshes)});
  fs::rename(meshes, folder / "moved");
  EXPECT_EQ(update({.paths = list(folder / "moved")}).models, 24);
  fs::remove(folder / "moved/ring/ring_000.off");
  EXPECT_EQ(update({.paths = list(folder / "moved"), .prune = true}).models, 23);
}

TEST_F(Indexing, SkippedFilesAreRecordedUntilMendedOrGone) {
  folder.write("models/broken.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 9\n");
  folder.write("models/empty.stl", "");
  folder.write("models/notes.txt", "no mesh");
  fs::create_symlink("nowhere", meshes / "dangling.off");
  ASSERT_EQ(mkfifo((meshes / "pipe.off").c_str(), 0600), 0);
  let_files_settle();
  for (int run = 0; run < 2; ++run) {
    const IndexSummary summary = update();
    EXPECT_EQ(summary.skipped, 4);
    EXPECT_EQ(summary.other_files, 1);
    EXPECT_EQ(Index(db).skipped()[0].name, "models/broken.off");
    EXPECT_THAT(Index(db).skipped()[0].cause, HasSubstr("line 6"));
  }
  folder.write("models/broken.off", mesh_text(1));
  for (const char* name : {"empty.stl", "dangling.off", "pipe.off"}) fs::remove(meshes / name);
  EXPECT_EQ(update().models, 25);
  EXPECT_TRUE(Index(db).skipped().empty());
}

TEST_F(Indexing, AFileThatCannotBeOpenedKeepsItsDescriptor) {
  update();
  const auto before = contents(db);
  fs::remove(meshes / "ring/ring_000.off");
  fs::create_symlink("ring_000.off", meshes / "ring/ring_000.off");
  EXPECT_EQ(update({.prune = true}).skipped, 1);
  EXPECT_TRUE(contents(db) == before);
}

TEST_F(Indexing, DamageIsFoundAndRepaired) {
  update();
  const auto expected = contents(db);
  const std::function<void(const fs::path&)> harms[] = {
      [](const fs::path& file) {
        File(file, O_WRONLY).write_at(5000, std::as_bytes(std::span("rot")));
      },
      [](const fs::path& file) { fs::resize_file(file, 100); },
      [](const fs::path& file) { fs::remove(file); }};
  for (const auto& harm : harms) {
    ASSERT_TRUE(verify_index(db, 0).checks.back().passed());
    harm(fs::directory_iterator(db / "segments")->path());
    EXPECT_FALSE(verify_index(db, 0).checks.back().passed());
    EXPECT_THROW(merge_indexes(std::array{db}, folder / "merged"), DataError);
    EXPECT_GT(update().described, 0);
    EXPECT_TRUE(contents(db) == expected);
  }
  fs::resize_file(fs::directory_iterator(db / "segments")->path(), 64);
  EXPECT_THAT([&] { Index{db}; }, throws<DataError>("repairs it"));
  EXPECT_EQ(update({.paths = {meshes / "gear"}}).skipped, 22);
}

TEST_F(Indexing, TheListingNeverOutlivesAChangeAndIsRebuilt) {
  let_files_settle();
  update();
  const auto all = contents(db);
  const std::string listing = read_file(db / "models.list");
  EXPECT_EQ(Index(db).name(23), names().back());

  for (const std::string& cut : {std::string(), listing.substr(0, 100)}) {
    folder.write("db.idx/models.list", cut);
    EXPECT_TRUE(contents(db) == all);
  }
  folder.write("db.idx/models.list", listing.substr(0, listing.size() - 1) + '?');
  EXPECT_THROW(static_cast<void>(names()), DataError);
  EXPECT_EQ(update().unchanged, 24);
  EXPECT_EQ(read_file(db / "models.list"), listing);

  const std::string first = names().front();
  Database(Catalog::path_in(db), false).run("DELETE FROM models WHERE name = ?", first);
  EXPECT_EQ(names().size(), 23);
  EXPECT_NE(names().front(), first);
}

TEST_F(Indexing, ReadersWorkDuringAWriteAndASecondWriterIsRefused) {
  update();
  const Index before(db);
  const Ranking ranking = all_neighbors(before, {});
  fs::remove_all(meshes / "ring");
  folder.write("models/new.off", mesh_text(1));
  int calls = 0;
  const auto meanwhile = [&](std::string_view) {
    std::thread([&] {
      EXPECT_EQ(Index(db).size(), 24);
      EXPECT_THAT([&] { update(); }, throws<FileError>("being written by another process"));
    }).join();
    ++calls;
  };
  update_index(db, {.paths = {meshes}, .prune = true}, {.note = meanwhile});
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(all_neighbors(before, {}), ranking);  // Though its segment has been deleted.
}

TEST_F(Indexing, NothingThatIsNotOursIsOverwritten) {
  const fs::path file = folder.write("thesis.csv", "precious");
  for (const fs::path& target : {file, meshes})
    EXPECT_THROW(update_index(target, {.paths = {meshes}}), UsageError);
  Database(folder.write("other/catalog.sqlite", ""), false).script("CREATE TABLE theirs(x)");
  EXPECT_THROW(update_index(folder / "other", {.paths = {meshes}}), DataError);
  EXPECT_FALSE(fs::exists(folder / "other/writer.lock"));
  EXPECT_THROW(update({.paths = {folder / "mistyped"}}), FileError);
  EXPECT_FALSE(fs::exists(db));

  folder.write("theirs/writer.lock", "");
  const fs::path segment = folder.write("theirs/segments/00000001.seg", "precious");
  EXPECT_THROW(update_index(folder / "theirs", {.paths = {meshes}}), UsageError);
  EXPECT_EQ(read_file(segment), "precious");

  update();
  const fs::path stray = folder.write(fs::relative(db, folder / "") / "segments/scan.seg", "mine");
  update();
  EXPECT_EQ(read_file(stray), "mine");
  EXPECT_THROW(write_matrix(Index(db), {}, file), UsageError);
  EXPECT_THROW(Index(db).export_to(meshes), UsageError);
  EXPECT_EQ(read_file(file), "precious");
  EXPECT_EQ(update().missing, 0);
}

TEST_F(Indexing, RecipesAndFormatsAreNeverMixed) {
  update({.recipe = small_recipe()});
  EXPECT_EQ(update().models, 24);
  EXPECT_THAT([&] { update({.recipe = Recipe::preset("paper")}); },
              throws<UsageError>("another recipe"));
  update_index(folder / "paper.idx", {.paths = {meshes}});
  EXPECT_THROW(all_neighbors(Index(db), {}, {}, Index(folder / "paper.idx")), UsageError);
  EXPECT_THROW(merge_indexes(std::array{db, folder / "paper.idx"}, folder / "both"), UsageError);
  Database(Catalog::path_in(db), false).script("PRAGMA user_version = 3");
  EXPECT_THAT([&] { Index{db}; }, throws<DataError>("newer shapedex"));
}

TEST_F(Indexing, ShardsMergeIntoWhatOneRunGives) {
  folder.write("models/broken.off", "OFF");
  fs::copy(meshes / "ring/ring_000.off", meshes / "copy.off");
  std::vector<fs::path> parts;
  std::uint64_t models = 0;
  for (unsigned shard = 0; shard < 3; ++shard) {
    models +=
        update_index(parts.emplace_back(folder / std::to_string(shard)),
                     {.paths = {meshes}, .shard = shard, .shards = 3}, {.device = Device::kCpu})
            .models;
  }
  EXPECT_EQ(models, 25);
  EXPECT_EQ(merge_indexes(parts, db), 25);
  EXPECT_TRUE(contents(db) == fresh_contents());
  EXPECT_EQ(Index(db).skipped().size(), 1);
  EXPECT_EQ(update().described, 0);
}

TEST_F(Indexing, ManySmallRunsDoNotLitterSegments) {
  for (std::uint64_t run = 0; run < 20; ++run) {
    folder.write("models/" + std::to_string(run) + ".off", mesh_text(run));
    update();
  }
  EXPECT_LT(Index(db).snapshot().segments.size(), 17);
  EXPECT_TRUE(contents(db) == fresh_contents());
}

TEST_F(Indexing, ArchiveMembersFollowTheirArchive) {
  const auto pack = [&](const std::string& classes) {
    ASSERT_EQ(
        std::system(
            ("cd '" + meshes.string() + "' && tar czf ../packed/all.tar.gz " + classes).c_str()),
        0);
    let_files_settle();
  };
  folder.write("models/ring/broken.off", "OFF");
  fs::create_directory(folder / "packed");
  const IndexRequest request{.paths = {folder / "packed"}};
  pack("ring vase");
  EXPECT_EQ(update(request).described, 4);
  EXPECT_TRUE(contents(db).at("packed/all.tar.gz/vase/vase_000.off") ==
              fresh_contents().at("models/vase/vase_000.off"));
  const IndexSummary again = update(request);
  EXPECT_EQ(std::tie(again.unchanged, again.skipped, again.missing), std::tuple(4, 1, 0));

  pack("vase gear");
  EXPECT_EQ(update(request).described, 2);
  EXPECT_EQ(update(request).missing, 2);
  EXPECT_TRUE(Index(db).skipped().empty());
  EXPECT_EQ(update({.paths = request.paths, .prune = true}).models, 4);
  EXPECT_EQ(verify_index(db, 1).models, 1);

  // It comes back after a prune, with its times as they were.
  fs::create_directory(folder / "packed/shelf");
  fs::rename(folder / "packed/all.tar.gz", folder / "packed/shelf/all.tar.gz");
  let_files_settle();
  update(request);
  fs::rename(folder / "packed/shelf", folder / "shelf");
  folder.write("packed/other.off", mesh_text(1));
  EXPECT_EQ(update({.paths = request.paths, .prune = true}).models, 1);
  fs::rename(folder / "shelf", folder / "packed/shelf");
  EXPECT_EQ(update(request).models, 5);
}

TEST_F(Indexing, AModelChangesWithItsCompanions) {
  const std::string scene =
      R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "scene.bin", "byteLength": 36}]})";
  const auto write_triangle = [&](const std::string& in, float width) {
    folder.write(in + "/scene.bin", bytes_of(std::array<float, 9>{0, 0, 0, width, 0, 0, 0, 1, 0}));
    let_files_settle();
  };
  for (const std::string in : {"scenes/a", "scenes/b", "scenes/c"})
    folder.write(in + "/scene.gltf", scene);
  write_triangle("scenes/a", 2);
  write_triangle("scenes/b", 5);
  const IndexRequest request{.paths = {folder / "scenes"}};
  const IndexSummary first = update(request);
  EXPECT_EQ(std::tie(first.described, first.skipped), std::tuple(2, 1));
  write_triangle("scenes/b", 7);
  write_triangle("scenes/c", 2);
  const IndexSummary second = update(request);
  EXPECT_EQ(std::tie(second.unchanged, second.described, second.copies), std::tuple(1, 1, 1));
}

TEST_F(Indexing, ExportHoldsDensitiesPosesAndNames) {
  RawMesh box;
  shapes::add_box(box, {10, 20, 30}, {1, 4, 2}, 1);
  const Recipe visible = Recipe::preset("visible");
  update({.paths = {folder.write("one/box.off", shapes::off_text(box))}, .recipe = visible});
  for (int time = 0; time < 2; ++time) Index(db).export_to(folder / "arrays");
  EXPECT_EQ(read_file(folder / "arrays/names.txt"), "one/box.off\n");
  EXPECT_EQ(Recipe::read(folder / "arrays/recipe.toml"), visible);

  const std::string poses = read_file(folder / "arrays/poses.npy");
  std::string_view rest = poses;
  EXPECT_THAT(NpyHeader::take(rest).shape, ElementsAre(1, 4, 4));
  const auto* matrix = reinterpret_cast<const double*>(rest.data());
  EXPECT_NEAR(matrix[3] / matrix[1], -20, 1e-9);  // The first row is the long axis, y.

  const std::string densities = read_file(folder / "arrays/channel_O.npy");
  rest = densities;
  EXPECT_THAT(NpyHeader::take(rest).shape, ElementsAre(1, 2, 702));
  const auto* values = reinterpret_cast<const float*>(rest.data());
  EXPECT_NEAR(std::accumulate(values + 702, values + 1404, 0.0), 1, 0.002);

  folder.write("arrays/analysis.py", "mine");
  EXPECT_THROW(Index(db).export_to(folder / "arrays"), UsageError);
}

}  // namespace
}  // namespace shapedex::testing
