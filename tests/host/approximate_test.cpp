#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "host/descriptor/key.h"
#include "host/io/npy.h"
#include "host/runtime/kept.h"
#include "shapedex/error.h"
#include "shapedex/searcher.h"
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

// Close families with a crowd of copies, and unrelated shapes. Fewer would be searched exactly.
class Approximate : public ::testing::Test {
 protected:
  static constexpr std::size_t kCopies = 700;

  static const Index& families() {
    static const Collection folder(2100, 12);
    static const Index index = [] {
      for (std::size_t i = 0; i < kCopies; ++i)
        fs::copy(folder.meshes() / "gear/gear_000.off", folder.meshes() / fmt::format("{}.off", i));
      return folder.index(small_recipe());
    }();
    return index;
  }
  static const Collection& unrelated_folder() {
    static const Collection folder(0, 0);
    static std::once_flag written;
    std::call_once(written, [] { shapes::write_unrelated(folder.meshes(), 3000, 5); });
    return folder;
  }
  static const Index& unrelated(bool is_small = false) {
    const auto indexed = [](const char* name, const Recipe& recipe) {
      const Collection& folder = unrelated_folder();
      update_index(folder / name, {.paths = {folder.meshes()}, .recipe = recipe},
                   {.device = Device::kCpu});
      return Index(folder / name);
    };
    if (is_small) {
      static const Index small = indexed("small.idx", small_recipe());
      return small;
    }
    static const Index standard = indexed("standard.idx", Recipe::standard());
    return standard;
  }

  // Also checks that each distance found is the exact one, and that no model comes twice.
  static double recall(const Ranking& found, const Ranking& exact) {
    double hits = 0;
    double wanted = 0;
    for (std::size_t row = 0; row < exact.size(); ++row) {
      wanted += static_cast<double>(exact[row].size());
      EXPECT_EQ(std::ranges::adjacent_find(found[row], std::greater_equal()), found[row].end());
      for (const auto& hit : found[row]) {
        const bool is_hit = std::binary_search(exact[row].begin(), exact[row].end(), hit);
        EXPECT_TRUE(is_hit || exact[row].back() < hit);
        hits += is_hit ? 1 : 0;
      }
    }
    return hits / wanted;
  }

  struct Outcome {
    Ranking found;
    double share = 0;  // Of all pairs, that were compared.
    std::string notes;
  };

  static Outcome approximately(const Index& queries, Search search, Options options = {},
                               const std::optional<Index>& against = std::nullopt) {
    Outcome outcome;
    search.approximate = true;
    options.note = [&](std::string_view text) { outcome.notes += text; };
    const SearchSummary summary = neighbors(queries, against, search, into(outcome.found), options);
    outcome.share = static_cast<double>(summary.refined) / static_cast<double>(summary.pairs);
    return outcome;
  }

  static NeighborSink into(Ranking& ranking) {
    return [&ranking](std::size_t, std::span<const Neighbor> found) {
      auto& row = ranking.emplace_back();
      for (const auto [distance, model] : found) row.emplace_back(distance, model);
    };
  }
};

TEST_F(Approximate, FindsNearlyAllNeighboursOfUnrelatedShapesFromFewPairs) {
  for (const Search& search :
       {Search{}, Search{.k = 3}, Search{.k = 70}, Search{.metric = {.channels = {"O", "H"}}},
        Search{.metric = {.distinguish_mirrors = true, .size_weight = 0.1}}}) {
    const Outcome outcome = approximately(unrelated(), search);
    EXPECT_GT(recall(outcome.found, all_neighbors(unrelated(), search)), 0.965) << search.k;
    EXPECT_LT(outcome.share, 0.4) << search.k;
    for (const auto& row : outcome.found) ASSERT_EQ(row.size(), search.k);
    EXPECT_THAT(outcome.notes, ::testing::ContainsRegex(fmt::format(
                                   "recall of the top {}: 0\\.9[89]., against", search.k)));
  }
}

TEST_F(Approximate, ARadiusOnlyCutsTheLists) {
  Ranking expected = approximately(families(), {}).found;
  const float radius = expected.back()[4].first;
  for (auto& row : expected) std::erase_if(row, [&](auto hit) { return hit.first > radius; });
  EXPECT_EQ(approximately(families(), {.radius = radius}).found, expected);
}

TEST_F(Approximate, CopiesNeitherTrapNorSlowIt) {
  const Outcome outcome = approximately(families(), {});
  const Ranking exact = all_neighbors(families(), {});
  EXPECT_GT(recall(outcome.found, exact), 0.97);
  EXPECT_TRUE(std::equal(exact.begin(), exact.begin() + kCopies, outcome.found.begin()));
  // The pivots take 0.06, and the copies would take as much again among themselves.
  EXPECT_LT(outcome.share, 0.11);
}

TEST_F(Approximate, WidensForQueriesOfAnotherKind) {
  for (const auto& [queries, against] :
       {std::pair(unrelated(true), families()), std::pair(families(), unrelated(true))}) {
    EXPECT_GT(recall(approximately(queries, {}, {}, against).found,
                     all_neighbors(queries, {}, {}, against)),
              0.965);
  }
}

TEST_F(Approximate, ServesAFewMeshesOfAnotherKindWhateverTheirCompany) {
  const Collection others(60, 100, 2);
  std::vector<Mesh> meshes;
  for (const auto& entry : fs::recursive_directory_iterator(others.meshes())) {
    if (entry.is_regular_file()) meshes.emplace_back(entry.path());
  }
  const Searcher searcher(unrelated());
  Ranking exact;
  Ranking together;
  Ranking singly;
  searcher.query(meshes, {}, into(exact));
  searcher.query(meshes, {.approximate = true}, into(together));
  for (const Mesh& mesh : meshes) searcher.query({&mesh, 1}, {.approximate = true}, into(singly));
  EXPECT_GT(recall(together, exact), 0.97);
  EXPECT_EQ(singly, together);
}

TEST_F(Approximate, IsExactWhereThatIsAsQuick) {
  const Collection few(30, 12, 2);
  const Index queries = few.index(small_recipe());
  const Outcome outcome = approximately(queries, {}, {}, families());
  EXPECT_EQ(outcome.found, all_neighbors(queries, {}, {}, families()));
  EXPECT_THAT(outcome.notes, ::testing::HasSubstr("exact search is about as quick"));
  EXPECT_EQ(approximately(families(), {.k = 600}).found, all_neighbors(families(), {.k = 600}));
}

TEST_F(Approximate, ThreadsAndMemoryChangeNothing) {
  // So little is left that pages are dropped, and the lists of a long search come in bands.
  const Engine engine({.threads = 1, .memory = 16 << 20});
  Reservation taken(engine);
  taken.add(6 << 20);
  for (const Search& search : {Search{.k = 70}, Search{.metric = {.rerank = true}}}) {
    const Outcome outcome = approximately(families(), search, {.engine = &engine});
    EXPECT_THAT(outcome.notes, ::testing::HasSubstr("against exact search"));
    EXPECT_TRUE(outcome.found == approximately(families(), search).found);
  }
  EXPECT_TRUE(approximately(families(), {}, {.engine = &engine}, unrelated(true)).found ==
              approximately(families(), {}, {}, unrelated(true)).found);
  EXPECT_GT(engine.counts().page_drops, 0);
}

TEST(Memory, TooLittleIsRefusedWithTheBudgetThatWouldDo) {
  Reservation memory(Engine({.memory = 16 << 20}));
  memory.require(8 << 20, "this");
  EXPECT_THAT([&] { memory.require(50 << 20, "this"); }, throws<UsageError>("budget of 101M"));
}

}  // namespace
}  // namespace shapedex::testing
