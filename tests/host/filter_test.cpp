// A filtered search gives what striking models from the whole ranking would.
#include <fmt/core.h>

#include "shapedex/error.h"
#include "shapedex/searcher.h"
#include "tests/host/command.h"
#include "tests/support/collection.h"
#include "tools/shapes/collection.h"
#include "tools/shapes/edits.h"

namespace shapedex::testing {
namespace {

using ::testing::HasSubstr;

class Filtering : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    folder = std::make_unique<Collection>(360, 40);
    // Copies by their bytes, and others that differ only in a comment.
    const std::string gear = read_file(folder->meshes() / "gear/gear_000.off");
    for (int i = 0; i < 30; ++i) {
      folder->write(fmt::format("models/{}/copy_{}.off", i % 2 == 0 ? "ring" : "zoo", i),
                    gear + (i % 3 == 0 ? fmt::format("# {}\n", i) : ""));
    }
    index = folder->index(small_recipe());
  }
  static void TearDownTestSuite() {
    index.reset();
    folder.reset();
  }

  static bool is_gear_copy(std::uint32_t model) {
    return index->name(model).find("/copy_") != std::string::npos ||
           index->name(model) == "models/gear/gear_000.off";
  }

  using Passes = std::function<bool(std::size_t query, std::uint32_t model)>;

  static Ranking struck(Ranking whole, const Search& search, const Passes& passes) {
    for (std::size_t query = 0; query < whole.size(); ++query) {
      bool has_gear = false;
      std::erase_if(whole[query], [&](const auto& hit) {
        return hit.first > search.radius || !passes(query, hit.second) ||
               (search.fold_copies && is_gear_copy(hit.second) && std::exchange(has_gear, true));
      });
      whole[query].resize(std::min(whole[query].size(), search.k));
    }
    return whole;
  }

  static std::vector<std::pair<Filter, Passes>> cases() {
    const auto starts = [](std::uint32_t model, const char* start) {
      return index->name(model).starts_with(start);
    };
    const auto sides = [](std::size_t model) { return index->size_of(model)->sides; };
    const auto is_within = [=](double share) {
      return [=](std::size_t query, std::uint32_t model) {
        return std::ranges::equal(sides(query), sides(model), [&](double own, double other) {
          return std::abs(other - own) <= share * own + 1e-5 * sides(query)[0];
        });
      };
    };
    const auto [a, b, c] = sides(100);
    const std::array room{a, b, c};
    return {
        {{}, [](auto, auto) { return true; }},
        {{.under = {"models/ring/", folder->meshes() / "bowl"}},
         [=](auto, auto model) {
           return starts(model, "models/ring/") || starts(model, "models/bowl/");
         }},
        {{.under = {index->names()[7], index->names()[200]}},
         [](auto, auto model) { return model == 7 || model == 200; }},
        {{.exclude = {"gear"}}, [=](auto, auto model) { return !starts(model, "models/gear/"); }},
        {{.exclude = {"*.off"}},
         [](auto, auto model) { return !index->name(model).ends_with(".off"); }},
        {{.exclude = {"*"}}, [](auto, auto) { return false; }},
        {{.size_within = 0.3}, is_within(0.3)},
        {{.size_within = 5}, is_within(5)},
        {{.fits = {{c, a, b}}}, [=](auto, auto model) {
           return std::ranges::equal(sides(model), room, std::less_equal());
         }}};
  }

  inline static std::unique_ptr<Collection> folder;
  inline static std::optional<Index> index;
};

TEST_F(Filtering, NeighboursEqualTheWholeRankingLessWhatIsStruckOut) {
  for (const Metric& metric : {Metric(), Metric{.rerank = true}}) {
    const Ranking whole = all_neighbors(*index, {.k = SIZE_MAX, .metric = metric});
    const Searcher searcher(*index, metric);
    int number = 0;
    for (const auto& [filter, passes] : cases()) {
      for (const Search& search :
           {Search{.k = 7, .metric = metric, .filter = filter},
            Search{.k = 3, .metric = metric, .filter = filter, .fold_copies = true},
            Search{
                .k = SIZE_MAX, .radius = whole[0][9].first, .metric = metric, .filter = filter}}) {
        SCOPED_TRACE(fmt::format("case {}, k {}, rerank {}", number, search.k, metric.rerank));
        const Ranking expected = struck(whole, search, passes);
        Ranking found(whole.size());
        const auto keep = [&](std::size_t query, std::span<const Neighbor> hits) {
          found[query].clear();
          for (const auto [distance, model] : hits) found[query].emplace_back(distance, model);
        };
        searcher.neighbors(nearest_of(search), keep);
        EXPECT_TRUE(found == expected);
        // A few queries take other ways than many do.
        for (std::uint32_t model = 0; model < index->size(); model += 43) {
          searcher.neighbors_of(model, nearest_of(search), keep);
          EXPECT_EQ(found[model], expected[model]);
        }
      }
      ++number;
    }
  }
}

TEST_F(Filtering, AMeshIsMeasuredAsItsModelWas) {
  const Search search{.k = 5, .filter = {.size_within = 0.4}};
  const Ranking expected = all_neighbors(*index, search, {}, index);
  const std::array meshes{Mesh(*folder / std::string(index->name(50)))};
  std::vector<std::uint32_t> found;
  query(*index, meshes, search, [&](std::size_t, std::span<const Neighbor> hits) {
    for (const Neighbor& hit : hits) found.push_back(hit.model);
  });
  ASSERT_EQ(found.size(), expected[50].size());
  for (std::size_t i = 0; i < found.size(); ++i) EXPECT_EQ(found[i], expected[50][i].second);
  EXPECT_EQ(found.at(0), 50);
}

TEST_F(Filtering, TheCommandCountsCopiesAndNamesAFolderThatHoldsNothing) {
  const auto run = [](std::vector<std::string> more) {
    more.insert(more.begin(), {"query", "db.idx", "models/gear/gear_000.off", "-k", "1"});
    return Command(folder->path(), more).wait();
  };
  EXPECT_EQ(run({"--fold-copies", "--format=csv"}).out,
            "query,rank,match,distance,copies\n"
            "models/gear/gear_000.off,1,models/gear/gear_000.off,0,31\n");
  EXPECT_THAT(run({"--fold-copies", "--format=csv", "--under", "models/zoo"}).out,
              HasSubstr("models/zoo/copy_1.off,0,15\n"));
  const Outcome mistyped = run({"--under", "models/zo"});
  EXPECT_EQ(mistyped.status, 2);
  EXPECT_THAT(mistyped.err, HasSubstr("no model under models/zo"));
  EXPECT_THAT(run({"--fits", "200x200"}).err, HasSubstr("three sides"));
  EXPECT_THAT(run({"--size-within", "10"}).err, HasSubstr("such as 10%"));
}

TEST(Sizes, AreInMillimetresByTheUnitThatIsAssumed) {
  const ScratchFolder folder;
  shapes::Random random(1);
  folder.write("models/box.off",
               shapes::off_text(shapes::rotated(shapes::box({9, 5, 3}, 1), random)));
  ASSERT_EQ(Command(folder.path(), {"index", "models", "-o", "db"}).wait().status, 0);
  const auto run = [&](std::vector<std::string> more) {
    more.insert(more.begin(), {"query", "db", "models/box.off"});
    return Command(folder.path(), more).wait().out;
  };
  EXPECT_THAT(run({}), HasSubstr("9 x 5 x 3\n"));
  EXPECT_THAT(run({"--assume-unit", "cm", "--fits", "30 × 90 × 50 mm"}),
              HasSubstr("90 x 50 x 30\n"));
  EXPECT_EQ(run({"--assume-unit", "cm", "--fits", "30x89x50", "--format=json"}), "[]\n");
  EXPECT_THAT(run({"--format=csv", "--sizes"}),
              HasSubstr("length_mm,width_mm,height_mm,area_mm2,volume_mm3\n"));
  const Size size = *Index(folder / "db").size_of(0);
  EXPECT_NEAR(size.area, 174, 0.01);
}

}  // namespace
}  // namespace shapedex::testing
