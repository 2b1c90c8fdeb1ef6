#include <fmt/core.h>

#include "host/io/file.h"
#include "shapedex/arrays.h"
#include "shapedex/eval.h"
#include "tests/host/dense_rerank.h"
#include "tests/support/collection.h"
#include "tools/shapes/collection.h"

namespace shapedex::testing {
namespace {

const Metric reranked{.rerank = true};

Ranking found_for(const Index& index, const fs::path& file, const Search& search,
                  SearchSummary* summary = nullptr) {
  Ranking ranking(1);
  const SearchSummary done = query(index, std::array{Mesh(file)}, search,
                                   [&](std::size_t, std::span<const Neighbor> found) {
                                     for (const auto [distance, model] : found)
                                       ranking[0].emplace_back(distance, model);
                                   });
  if (summary != nullptr) *summary = done;
  return ranking;
}

// More shapes than a region holds, and more copies of one than a list does.
class Reranking : public ::testing::Test {
 protected:
  static constexpr std::size_t kShapes = 360;
  static constexpr std::size_t kCopies = 60;

  static void SetUpTestSuite() {
    folder = std::make_unique<Collection>(kShapes, 30);
    for (std::size_t i = 0; i < kCopies; ++i)
      fs::copy(original(), folder->meshes() / fmt::format("gear/copy_{}.off", i));
    index = folder->index(small_recipe());
  }
  static void TearDownTestSuite() {
    index.reset();
    folder.reset();
  }

  static fs::path original() { return folder->meshes() / "gear/gear_000.off"; }
  static std::vector<float> matrix(const Index& rows, const MatrixRequest& request,
                                   const Options& options = {}) {
    write_matrix(rows, request, *folder / "d.matrix", options);
    return read_floats(*folder / "d.matrix");
  }

  inline static std::unique_ptr<Collection> folder;
  inline static std::optional<Index> index;
};

TEST_F(Reranking, SearchesEqualTheSortedMatrixWithAnyThreadsAndMemory) {
  const Options little{.threads = 1, .memory = 16 << 20};
  const Collection others(40, 30, 2);
  const Index outsiders = others.index(small_recipe());
  const std::vector<float> own = matrix(*index, {.metric = reranked}, little);
  const std::vector<float> against = matrix(outsiders, {.against = index, .metric = reranked});
  for (const Search& search :
       {Search{.k = 3, .metric = reranked}, Search{.k = 300, .metric = reranked},
        Search{.k = SIZE_MAX, .radius = 0.05F, .metric = reranked}}) {
    EXPECT_TRUE(all_neighbors(*index, search) == ranking_of(own, index->size(), search, true))
        << search.k;
    EXPECT_TRUE(all_neighbors(outsiders, search, little, index) ==
                ranking_of(against, outsiders.size(), search, false))
        << search.k;
  }
}

TEST_F(Reranking, DistancesOnlyShrinkAndOnlyCopiesReachZero) {
  const std::vector<float> plain = matrix(*index, {});
  const std::vector<float> shrunk = matrix(*index, {.metric = reranked});
  std::size_t changed = 0;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    ASSERT_LE(shrunk[i], plain[i]);
    ASSERT_EQ(shrunk[i] > 0, plain[i] > 0);
    changed += shrunk[i] < plain[i] ? 1 : 0;
  }
  EXPECT_GT(changed, 10 * index->size());
  EXPECT_LT(changed, plain.size() * 9 / 10);
}

TEST_F(Reranking, AModelRanksTheOthersAlikeFromInsideAndOutsideAndDespiteCopies) {
  const Search search{.k = SIZE_MAX, .metric = reranked};
  const std::string name = "models/vase/vase_003.off";
  const fs::path file = *folder / name;
  const auto by_name = [](const Index& among, const Ranking& ranking) {
    std::map<std::string, float> distances;
    for (const auto& [distance, model] : ranking[0]) distances[among.names()[model]] = distance;
    return distances;
  };
  const std::size_t model =
      std::find(index->names().begin(), index->names().end(), name) - index->names().begin();
  auto inside = by_name(*index, {all_neighbors(*index, search).at(model)});

  update_index(*folder / "less.idx", {.paths = {folder->meshes()},
                                      .exclude = {"vase_003.off", "copy_*"},
                                      .recipe = small_recipe()});
  const Index less(*folder / "less.idx");
  const auto outside = by_name(less, found_for(less, file, search));
  ASSERT_EQ(outside.size(), kShapes - 1);
  for (const auto& [other, distance] : outside)
    EXPECT_NEAR(inside.at(other), distance, 1e-3 * distance) << other;

  inside[name] = 0;
  EXPECT_EQ(by_name(*index, found_for(*index, file, search)), inside);
}

TEST_F(Reranking, CopiesComeFirst) {
  const auto found = found_for(*index, original(), {.k = kCopies + 2, .metric = reranked})[0];
  EXPECT_EQ(found.at(kCopies).first, 0);
  EXPECT_GT(found.at(kCopies + 1).first, 0);
}

TEST_F(Reranking, ImprovesTheScoresAndReportsThePlainOnesApart) {
  const Evaluation both = evaluate(*index, {}, reranked);
  const Evaluation plain = evaluate(*index, {});
  EXPECT_FALSE(plain.plain);
  ASSERT_TRUE(both.plain);
  EXPECT_EQ(both.plain->macro.first_tier, plain.macro.first_tier);
  EXPECT_GT(both.macro.first_tier, plain.macro.first_tier + 0.03);
}

DenseRerank::Matrix dense_distances(const Index& rows, const MatrixRequest& request) {
  const Array<float> matrix = distance_matrix(rows, request).distances;
  DenseRerank::Matrix dense;
  for (std::size_t row = 0; row < matrix.shape[0]; ++row) {
    const float* const first = &matrix.values[row * matrix.shape[1]];
    dense.emplace_back(first, first + matrix.shape[1]);
  }
  return dense;
}

// The library stops solving at a residual of 1e-5. That moves a distance by up to 1%, and may
// change which shapes join a region where hardly any flow arrives.
void expect_as_reference(const DenseRerank::Row& found, const DenseRerank& reference) {
  const DenseRerank::Row expected = reference.distances();
  std::size_t outliers = 0;
  for (std::size_t model = 0; model < found.size(); ++model) {
    ASSERT_NEAR(found[model], expected[model], 0.25 * expected[model]) << model;
    outliers += std::abs(found[model] - expected[model]) > 0.015 * expected[model] ? 1 : 0;
  }
  EXPECT_LE(outliers, found.size() / 200);
}

// Bent shapes form chains, so that regions grow at every step.
class DenseReference : public ::testing::TestWithParam<std::size_t> {
 protected:
  DenseReference() { shapes::write_collection(folder_.meshes(), GetParam(), 30, 1, true); }

  const Collection folder_{0, 0};
};

TEST_P(DenseReference, AgreesForTheCollectionsOwnModels) {
  const Index index = folder_.index(small_recipe());
  const auto plain = dense_distances(index, {});
  const auto found = dense_distances(index, {.metric = reranked});
  for (std::size_t query = 0; query < index.size(); query += 1 + index.size() / 8)
    expect_as_reference(found[query], DenseRerank(plain, query));
}

TEST_P(DenseReference, AgreesForQueriesFromOutside) {
  const Index index = folder_.index(small_recipe());
  const Collection others(6, 30, 2);
  const Index queries = others.index(small_recipe());
  const auto among_models = dense_distances(index, {});
  const auto from_queries = dense_distances(queries, {.against = index});
  const auto found = dense_distances(queries, {.against = index, .metric = reranked});
  for (std::size_t query = 0; query < queries.size(); ++query) {
    DenseRerank::Matrix plain = among_models;
    for (std::size_t model = 0; model < index.size(); ++model)
      plain[model].push_back(from_queries[query][model]);
    plain.emplace_back(from_queries[query]).push_back(0);
    expect_as_reference(found[query], DenseRerank(plain, index.size()));
  }
}

// Fewer shapes than a list holds, than a region starts with, and more than it ends with.
INSTANTIATE_TEST_SUITE_P(Rerank, DenseReference, ::testing::Values(7, 40, 500));

TEST(Rerank, OneQueryExploresOnlyItsNeighbourhood) {
  const Collection folder(1500, 12);
  const Index index = folder.index(small_recipe());
  SearchSummary summary;
  found_for(index, folder.meshes() / "vase/vase_003.off", {.metric = reranked}, &summary);
  EXPECT_GT(summary.pairs, 40 * index.size());
  EXPECT_LT(summary.pairs, 250 * index.size());
}

TEST(Rerank, TinyCollectionsListEveryModel) {
  const Collection others(2, 30, 2);
  for (const std::size_t size : {0, 1, 2, 3}) {
    const Collection folder(size, 30);
    fs::create_directories(folder.meshes());
    const Index index = folder.index(small_recipe());
    const Ranking own = all_neighbors(index, {.metric = reranked});
    EXPECT_EQ(own.size(), size);
    for (const auto& hits : own) EXPECT_EQ(hits.size(), size - 1);
    for (const auto& hits :
         all_neighbors(others.index(small_recipe()), {.metric = reranked}, {}, index)) {
      EXPECT_EQ(hits.size(), size);
      for (const auto& hit : hits) EXPECT_GT(hit.first, 0);
    }
  }
}

}  // namespace
}  // namespace shapedex::testing
