// Whatever happens to an index's files, a reader gives the right answer or an error.
#include <fcntl.h>
#include <sqlite3.h>

#include "host/segments/block_sums.h"
#include "host/store/snapshot.h"
#include "shapedex/arrays.h"
#include "shapedex/error.h"
#include "tests/support/collection.h"

namespace shapedex::testing {
namespace {

// One in every 32 of these bytes. A second call puts them back.
void flip_bits(const fs::path& path, std::uint64_t offset, std::size_t size = 1) {
  const File file(path, O_RDWR);
  std::vector<std::byte> bytes(size);
  bytes.resize(file.read_at(offset, bytes));
  for (std::size_t i = 0; i < bytes.size(); i += 32) bytes[i] ^= std::byte{0x40};
  file.write_at(offset, bytes);
}

Ranking nearest(const Index& index, std::span<const Mesh> meshes, const Search& search) {
  Ranking ranking;
  const auto collect = [&](std::size_t, std::span<const Neighbor> found) {
    ranking.emplace_back();
    for (const auto [distance, model] : found) ranking.back().emplace_back(distance, model);
  };
  query(index, meshes, search, collect, {.device = Device::kCpu});
  return ranking;
}

class Damaged : public ::testing::Test {
 protected:
  Damaged() {
    const Index index = collection.index();
    for (std::size_t i = 0; i < 8; ++i) meshes.emplace_back(collection / index.name(3 * i));
  }

  [[nodiscard]] std::vector<fs::path> files_in(const char* folder) const {
    return {fs::directory_iterator(db / folder), {}};
  }

  const Collection collection{24, 60};
  const fs::path db = collection / "db.idx";
  std::vector<Mesh> meshes;
};

TEST_F(Damaged, AQueryChecksAllThatItReadsAndLittleElse) {
  fs::remove_all(db);
  collection.index(Recipe::preset("visible"));  // A search of codes reads them all.
  // One mesh and eight take different kernels.
  const std::pair<std::size_t, Search> cases[] = {
      {1, {.k = 1}},
      {8, {.k = 2}},
      {1, {.metric = {.distinguish_mirrors = true, .size_weight = 1}}}};
  for (const auto& [count, search] : cases) {
    const auto queries = std::span(meshes).first(count);
    const Ranking expected = nearest(Index(db), queries, search);
    int refused = 0;
    int answered = 0;
    for (const fs::path& segment : files_in("segments")) {
      for (std::uint64_t at = 1; at < fs::file_size(segment); at += kBlockBytes) {
        flip_bits(segment, at, kBlockBytes - 1);  // Enough to change any distance.
        try {
          EXPECT_EQ(nearest(Index(db), queries, search), expected) << at;
          ++answered;
        } catch (const DataError& error) {
          EXPECT_THAT(error.what(), ::testing::HasSubstr(segment.filename().string()));
          ++refused;
        }
        flip_bits(segment, at, kBlockBytes - 1);
      }
    }
    EXPECT_GT(refused, 0);
    if (search.k == 1) {
      EXPECT_GT(answered, 0);
    }
  }
}

TEST_F(Damaged, EveryReaderFindsOneFlippedBit) {
  const Index sound(db);
  const Segment& segment = sound.snapshot().segments[0];
  const std::ptrdiff_t offset = segment.field(1, 0).data() - segment.field(0, 0).data();
  flip_bits(segment_path(db, segment.origin()->info.id), offset + 100);
  const auto is_refused = throws<DataError>("`shapedex index` repairs it");
  EXPECT_THAT([&] { all_neighbors(Index(db), {}); }, is_refused);
  EXPECT_THAT([&] { all_neighbors(Index(db), {.k = 1, .approximate = true}); }, is_refused);
  EXPECT_THAT([&] { distance_matrix(Index(db)); }, is_refused);
  EXPECT_THAT([&] { descriptors(Index(db)); }, is_refused);
}

TEST_F(Damaged, SpoiltBlockSumsArePassedOverAndMadeAgain) {
  const Ranking expected = all_neighbors(Index(db), {});
  const fs::path sums = files_in("checksums")[0];
  const std::string whole = read_file(sums);
  const std::function<void()> harms[] = {[&] { flip_bits(sums, 9); },
                                         [&] { fs::resize_file(sums, 3); },
                                         [&] { fs::remove_all(db / "checksums"); }};
  for (const auto& harm : harms) {
    harm();
    EXPECT_EQ(all_neighbors(Index(db), {}), expected);
    collection.index();
    EXPECT_TRUE(read_file(sums) == whole);
  }
}

// Cutting a file short makes reads fail just as its deletion by another NFS client does.
TEST_F(Damaged, ASegmentLostWhileItIsOpenIsAnErrorAndNoSignal) {
  const std::function<void(const Index&)> readers[] = {
      [](const Index& index) { all_neighbors(index, {}); },
      [](const Index& index) { distance_matrix(index); },
      [](const Index& index) { descriptors(index); }};
  for (const auto& read : readers) {
    const Index unread(db);
    const Index checked(db);
    read(checked);
    for (const fs::path& segment : files_in("segments")) fs::resize_file(segment, 0);
    EXPECT_THAT([&] { read(unread); }, throws<FileError>("open the index again"));
    EXPECT_THAT([&] { read(checked); }, throws<FileError>("open the index again"));
    read(collection.index());
  }
}

TEST_F(Damaged, SoIsALostListing) {
  const Index index(db);
  EXPECT_EQ(index.name(0), "models/airplane/airplane_000.off");
  fs::resize_file(db / "models.list", 0);
  EXPECT_THAT([&] { return index.name(1); }, throws<FileError>("models.list"));
  EXPECT_THAT([&] { all_neighbors(index, {}); }, throws<FileError>("models.list"));
}

TEST_F(Damaged, AFaultInAnotherMappingIsLeftToTheProcess) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto read_lost_file = [&] {
    const Index index(db);
    const MappedFile other(collection.write("other", "bytes"));
    fs::resize_file(collection / "other", 0);
    fs::remove_all(collection.path());
    std::exit(static_cast<int>(other.bytes()[0]));
  };
  EXPECT_DEATH(read_lost_file(), "");
}

// SQLite commits by deleting its journal, and says whether the folder is to be synced then.
TEST_F(Damaged, ACommitIsOnTheDiskBeforeOldSegmentsGo) {
  static sqlite3_vfs* const system = sqlite3_vfs_find(nullptr);
  static std::vector<int> syncs;
  sqlite3_vfs watched = *system;
  watched.zName = "watched";
  watched.xDelete = [](sqlite3_vfs*, const char* name, int sync_folder) {
    syncs.push_back(sync_folder);
    return system->xDelete(system, name, sync_folder);
  };
  fs::remove_all(collection.meshes() / "ring");
  sqlite3_vfs_register(&watched, 1);
  EXPECT_EQ(update_index(db, {.paths = {collection.meshes()}, .prune = true}).pruned, 2);
  sqlite3_vfs_unregister(&watched);
  sqlite3_vfs_register(system, 1);
  EXPECT_THAT(syncs, ::testing::AllOf(::testing::Not(::testing::IsEmpty()), ::testing::Each(1)));
  EXPECT_EQ(files_in("checksums").size(), files_in("segments").size());
}

}  // namespace
}  // namespace shapedex::testing
