#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/io/npy.h"
#include "host/search/key_index.h"
#include "host/segments/page_budget.h"
#include "shapedex/error.h"
#include "tests/support/collection.h"
#include "tools/shapes/collection.h"
#include "tools/shapes/edits.h"

namespace shapedex::testing {
namespace {

double between(const std::vector<float>& a, const std::vector<float>& b) {
  double length = 0;
  for (std::size_t i = 0; i < a.size(); ++i) length = std::hypot(length, a[i] - b[i]);
  return length;
}

// Three equal bars, which leave every principal axis free.
RawMesh jack(double thickness) {
  RawMesh mesh;
  for (int axis = 0; axis < 3; ++axis) {
    Vertex sides{thickness, thickness, thickness};
    sides[axis] = 4;
    shapes::add_box(mesh, {}, sides, 8);
  }
  return mesh;
}

TEST(Key, IgnoresTurnsThatLeaveThePrincipalAxesUndefined) {
  const Collection folder(0, 0);
  shapes::Random random(1);
  constexpr std::size_t kTurned = 6;
  folder.write("models/a.off", shapes::off_text(jack(0.8)));
  for (std::size_t i = 0; i < kTurned; ++i)
    folder.write(fmt::format("models/b{}.off", i),
                 shapes::off_text(shapes::rotated(jack(0.8), random)));
  folder.write("models/c.off", shapes::off_text(jack(1.6)));
  const Index index = folder.index();
  const InvariantKey key(*index.snapshot().encoder);
  const auto from_first = [&](std::size_t model) {
    return between(key.of(index.snapshot().models(), 0), key.of(index.snapshot().models(), model));
  };
  for (std::size_t i = 1; i <= kTurned; ++i) EXPECT_LT(from_first(i), from_first(kTurned + 1) / 3);
}

TEST(Key, IsShortAndWithinItsReachAndExported) {
  for (const Recipe& recipe : {small_recipe(), Recipe::preset("paper"), Recipe::standard()}) {
    const Collection folder(12, 100);
    const Index index = folder.index(recipe);
    index.export_to(folder / "arrays");
    const std::string file = read_file(folder / "arrays/keys.npy");
    std::string_view values = file;
    const InvariantKey key(*index.snapshot().encoder);
    EXPECT_THAT(NpyHeader::take(values).shape, ::testing::ElementsAre(12, key.size()));
    EXPECT_LE(key.size(), 320);
    for (std::size_t model = 0; model < index.size(); ++model) {
      const std::vector<float> own = key.of(index.snapshot().models(), model);
      EXPECT_TRUE(std::equal(own.begin(), own.end(),
                             reinterpret_cast<const float*>(values.data()) + model * key.size()));
      EXPECT_LT(between(own, std::vector<float>(key.size())), key.reach());
    }
  }
}

// Enough shapes for two shards, and more copies of one than a search takes candidates.
class Approximate : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    folder = std::make_unique<Collection>(2100, 12);
    for (int i = 0; i < 200; ++i)
      fs::copy(folder->meshes() / "gear/gear_000.off", folder->meshes() / fmt::format("{}.off", i));
    index = folder->index(small_recipe());
  }
  static void TearDownTestSuite() {
    index.reset();
    folder.reset();
  }

  // Also checks that each distance found is the exact one.
  static double recall(const Index& queries, Search search, const std::optional<Index>& against) {
    const Ranking exact = all_neighbors(queries, search, {}, against);
    search.approximate = true;
    const Ranking found = all_neighbors(queries, search, {}, against);
    double hits = 0;
    double wanted = 0;
    for (std::size_t row = 0; row < exact.size(); ++row) {
      wanted += static_cast<double>(exact[row].size());
      EXPECT_TRUE(std::is_sorted(found[row].begin(), found[row].end()));
      for (const auto& hit : found[row]) {
        EXPECT_LE(hit.first, search.radius);
        const bool is_hit = std::binary_search(exact[row].begin(), exact[row].end(), hit);
        EXPECT_TRUE(is_hit || exact[row].back() < hit);
        hits += is_hit ? 1 : 0;
      }
    }
    return hits / wanted;
  }

  inline static std::unique_ptr<Collection> folder;
  inline static std::optional<Index> index;
};

TEST_F(Approximate, FindsNearlyAllNeighboursAtTheirExactDistances) {
  EXPECT_GT(recall(*index, {}, std::nullopt), 0.95);
  const Collection others(100, 12, 2);
  const Index outsiders = others.index(small_recipe());
  EXPECT_GT(recall(outsiders, {.radius = 0.2F}, index), 0.95);
  EXPECT_GT(recall(outsiders, {.metric = {.distinguish_mirrors = true, .size_weight = 1}}, index),
            0.95);
}

TEST_F(Approximate, ComparesFewPairsAndReportsItsRecall) {
  std::string notes;
  const SearchSummary summary =
      neighbors(*index, std::nullopt, {.approximate = true}, [](auto, auto) {},
                {.note = [&](std::string_view text) { notes += text; }});
  EXPECT_LT(summary.refined, 300 * index->size());
  EXPECT_THAT(notes, ::testing::ContainsRegex("recall of the top 10: (0\\.9|1\\.0)"));
}

TEST_F(Approximate, ThreadsAndMemoryChangeNothing) {
  const Collection others(30, 12, 2);
  const Index outsiders = others.index(small_recipe());
  for (const bool rerank : {false, true}) {
    const Search search{.metric = {.rerank = rerank}, .approximate = true};
    EXPECT_TRUE(all_neighbors(outsiders, search, {}, index) ==
                all_neighbors(outsiders, search, {.threads = 1, .memory = 16 << 20}, index));
  }
}

TEST(Memory, TooLittleIsRefusedWithTheBudgetThatWouldDo) {
  Reservation memory(Engine({.memory = 16 << 20}));
  memory.require(8 << 20, "this");
  EXPECT_THAT([&] { memory.require(50 << 20, "this"); }, throws<UsageError>("budget of 101M"));
}

}  // namespace
}  // namespace shapedex::testing
