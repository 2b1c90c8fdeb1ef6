#include <thread>

#include "host/search/partial_matrix.h"
#include "shapedex/error.h"
#include "tests/support/collection.h"

namespace shapedex::testing {
namespace {

constexpr std::uint64_t kLittleMemory = 16 << 20;

// More models than one tile of that memory holds, with a run of copies for ties.
class Searching : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    folder = std::make_unique<Collection>(1100, 30);
    for (const char* name : {"a.off", "ring/b.off", "z.off"})
      fs::copy(folder->meshes() / "gear/gear_000.off", folder->meshes() / name);
    index = folder->index(Recipe::preset("paper"));
  }
  static void TearDownTestSuite() {
    index.reset();
    folder.reset();
  }

  static std::vector<float> matrix(const MatrixRequest& request = {}, const Options& options = {}) {
    write_matrix(*index, request, *folder / "d.matrix", options);
    return read_floats(*folder / "d.matrix");
  }

  static Ranking brute_force(const Search& search) {
    return ranking_of(matrix({.metric = search.metric}), index->size(), search, true);
  }

  inline static std::unique_ptr<Collection> folder;
  inline static std::optional<Index> index;
};

TEST_F(Searching, TopKAndRadiusEqualBruteForceInAnyMemory) {
  for (const Search& search :
       {Search{.k = 2}, Search{.k = SIZE_MAX, .radius = 0}, Search{.k = 5000, .radius = 1.5F},
        Search{.k = 150}, Search{.k = SIZE_MAX, .radius = 9}, Search{.metric = {{"S", "R"}, false}},
        Search{.metric = {.distinguish_mirrors = true, .size_weight = 0.3}},
        Search{.metric = {.invariant = false, .distinguish_mirrors = true}}}) {
    const Ranking expected = brute_force(search);
    EXPECT_TRUE(all_neighbors(*index, search) == expected) << search.k;
    EXPECT_TRUE(all_neighbors(*index, search, {.memory = kLittleMemory}) == expected) << search.k;
  }
}

TEST_F(Searching, BoundsAreUsedOnlyWhereTheyLeaveLittle) {
  const auto share_refined = [](const Search& search, const std::optional<Index>& against = {}) {
    const auto [pairs, refined] =
        neighbors(*index, against, search, [](std::size_t, std::span<const Neighbor>) {});
    EXPECT_EQ(pairs, index->size() * index->size());
    return static_cast<double>(refined) / static_cast<double>(pairs);
  };
  EXPECT_LT(share_refined({.k = 2}), 0.2);
  // These leave more work than half of the matrix, but less than all of it.
  const Index again(*folder / "db.idx");
  EXPECT_EQ(share_refined({.k = 150}), 1);
  EXPECT_LT(share_refined({.k = 150}, again), 0.7);
  EXPECT_EQ(share_refined({.k = 800}, again), 1);
  EXPECT_TRUE(all_neighbors(*index, {.k = 800}, {}, again) ==
              ranking_of(matrix(), index->size(), {.k = 800}, false));
}

TEST_F(Searching, TilesThreadsAndHalvingChangeNoBit) {
  const std::vector<float> whole = matrix();
  EXPECT_TRUE(matrix({}, {.threads = 1, .memory = kLittleMemory}) == whole);
  EXPECT_TRUE(matrix({.against = Index(*folder / "db.idx")}, {.memory = kLittleMemory}) == whole);
}

TEST_F(Searching, AnInterruptedMatrixResumesButOnlyAsTheSameJob) {
  const fs::path file = *folder / "resumed.matrix";
  const auto interrupt = [&] {
    // Reports are at least 100 ms apart, so each tile has one until the first band is done.
    const auto stop_part_way = [](const Progress& progress) {
      std::this_thread::sleep_for(std::chrono::milliseconds(110));
      return progress.done < 256 * (2 * index->size() - 256);
    };
    EXPECT_THROW(write_matrix(*index, {}, file,
                              {.threads = 1, .memory = kLittleMemory, .progress = stop_part_way}),
                 Cancelled);
  };
  std::string notes;
  const Options listening{.note = [&](std::string_view text) { notes += text; }};
  interrupt();
  EXPECT_FALSE(fs::exists(file));
  write_matrix(*index, {}, file, listening);
  EXPECT_THAT(notes, ::testing::HasSubstr("resuming after row 256"));
  EXPECT_TRUE(read_floats(file) == matrix());

  interrupt();
  const MatrixRequest other{.metric = {{"T"}}};
  write_matrix(*index, other, file);
  EXPECT_TRUE(read_floats(file) == matrix(other));
}

TEST_F(Searching, WrongRequestsAreUsageErrors) {
  EXPECT_THAT([] { all_neighbors(*index, {.metric = {{"Q"}}}); },
              throws<UsageError>("no channel 'Q'; it has: R, T, S"));
  EXPECT_THROW(all_neighbors(*index, {.k = 0}), UsageError);
  EXPECT_THROW(all_neighbors(*index, {.radius = -1}), UsageError);
  EXPECT_THROW(write_matrix(*index, {}, *folder / "d.xlsx"), UsageError);
}

TEST(Matrix, OneTooLargeForTheDiskIsRefusedAtOnce) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { PartialMatrix(folder / "d.npy", 300'000'000, 300'000'000, 0); },
              throws<FileError>("neighbors"));
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST(Matrix, ReplacesOnlyFilesThatAreAsItWroteThem) {
  const Collection folder(3, 30);
  const Index index = folder.index(small_recipe());
  for (const std::string name : {"d.npy", "d.csv"}) {
    const auto write = [&] { write_matrix(index, {.against = index}, folder / name); };
    for (const char* suffix : {"", ".rows.txt", ".columns.txt", ".selves.txt", ".shapedex-files"}) {
      for (const bool was_ours : {false, true}) {
        if (was_ours) write();
        const fs::path theirs = folder.write(name + suffix, "theirs\n");
        EXPECT_THAT(write, throws<UsageError>("left alone")) << theirs;
        EXPECT_EQ(read_file(theirs), "theirs\n");
        for (const fs::path& path : fs::directory_iterator(folder.path())) {
          if (path.filename().native().starts_with(name)) fs::remove(path);
        }
      }
    }
    write();
    EXPECT_NO_THROW(write());
  }
  folder.write("e.npy.rows.txt", "a\n");
  const fs::path theirs = folder.write("e.npy", "theirs");
  EXPECT_THROW(write_matrix(index, {}, theirs), UsageError);
  fs::create_symlink("nowhere", folder / "link.npy");
  EXPECT_THROW(write_matrix(index, {}, folder / "link.npy"), UsageError);
}

TEST(Matrix, LeavesAloneAFileThatAppearsWhileItWorks) {
  const Collection folder(3, 30);
  const Index index = folder.index(small_recipe());
  const auto intrude = [&](const Progress&) { return !folder.write("d.npy", "theirs").empty(); };
  EXPECT_THROW(write_matrix(index, {}, folder / "d.npy", {.progress = intrude}), UsageError);
  EXPECT_EQ(read_file(folder / "d.npy"), "theirs");
  EXPECT_FALSE(fs::exists(folder / "d.npy.rows.txt"));
}

TEST(Export, LeavesAloneWhatOnlyHasTheNameOfItsFiles) {
  const Collection folder(3, 30);
  const Index index = folder.index(small_recipe());
  index.export_to(folder / "arrays");
  const fs::path beside = folder.write("arrays.shapedex-old/notes.txt", "theirs");
  index.export_to(folder / "arrays");
  const fs::path edited = folder.write("arrays/keys.npy", "theirs");
  EXPECT_THAT([&] { index.export_to(folder / "arrays"); }, throws<UsageError>("keys.npy exists"));
  EXPECT_EQ(read_file(edited) + read_file(beside), "theirstheirs");
}

TEST(Search, AnEmptyIndexHasNoNeighbours) {
  const Collection none(0, 0);
  const Collection some(2, 30);
  fs::create_directory(none.meshes());
  EXPECT_EQ(all_neighbors(some.index(), {}, {}, none.index()), Ranking(2));
  EXPECT_EQ(all_neighbors(none.index(), {}), Ranking());
  write_matrix(some.index(), {.against = none.index()}, none / "d.matrix");
  EXPECT_EQ(fs::file_size(none / "d.matrix"), 0);
}

}  // namespace
}  // namespace shapedex::testing
