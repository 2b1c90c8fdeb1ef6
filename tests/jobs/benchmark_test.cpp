// Evaluation beyond one square matrix: separate sets, fusion, statistics and ranked lists.
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "host/io/file.h"
#include "host/io/hash.h"
#include "host/io/npy.h"
#include "shapedex/error.h"
#include "shapedex/eval.h"
#include "tests/support/collection.h"
#include "tools/shapes/solids.h"

namespace shapedex::testing {
namespace {

using ::testing::ElementsAre;

std::string text_of(const std::vector<float>& values, std::size_t columns, const char* gap) {
  std::string text;
  for (std::size_t at = 0; at < values.size(); at += columns)
    text += fmt::format("{} \r\n", fmt::join(&values[at], &values[at] + columns, gap));
  return text;
}

Method of_matrix(const fs::path& file) { return {{{.matrix = file, .in_label_order = true}}}; }

// Sixty models in six classes, whose distances are noise that favours classmates.
class NoisyMatrices : public ::testing::Test {
 protected:
  static constexpr std::size_t kSize = 60;

  NoisyMatrices() {
    std::string table;
    for (std::size_t i = 0; i < kSize; ++i) {
      table += fmt::format("m{},c{}\n", i, i % 6);
      names += fmt::format("m{}\n", i);
    }
    benchmark.labels.file = folder.write("labels.csv", table);
  }

  static std::vector<float> values(std::uint64_t seed, double favour, double unit = 1) {
    shapes::Random random(seed);
    std::vector<float> all;
    for (std::size_t i = 0; i < kSize * kSize; ++i)
      all.push_back(unit * (random.between(1, 2) - (i / kSize % 6 == i % 6 ? favour : 0)));
    return all;
  }

  fs::path write(const std::vector<float>& all) {
    folder.write(fmt::format("{}.rows.txt", files), names);
    return folder.write(fmt::format("{}.matrix", files++), bytes_of(all));
  }

  Evaluation score(const std::vector<float>& all) {
    return evaluate(of_matrix(write(all)), benchmark);
  }

  ScratchFolder folder;
  Benchmark benchmark;
  std::string names;
  int files = 0;
};

TEST_F(NoisyMatrices, CurvesEqualThoseOfSortedRows) {
  const std::vector<float> all = values(1, 0.2);
  PrecisionCurve expected{};
  for (std::size_t query = 0; query < kSize; ++query) {
    const auto ranking = ranking_of(all, kSize, {.k = kSize}, true)[query];
    for (std::size_t level = 1; level <= 20; ++level) {
      double best = 0;
      std::size_t hits = 0;
      for (std::size_t rank = 1; rank <= ranking.size(); ++rank) {
        hits += ranking[rank - 1].second % 6 == query % 6 ? 1 : 0;
        if (20 * hits >= 9 * level) best = std::max(best, static_cast<double>(hits) / rank);
      }
      expected[level - 1] += best / kSize;
    }
  }
  const Evaluation result = score(all);
  EXPECT_THAT(result.micro_precision, ::testing::Pointwise(::testing::DoubleNear(1e-12), expected));
  EXPECT_THAT(result.macro_precision, ::testing::Pointwise(::testing::DoubleNear(1e-12), expected));
}

TEST_F(NoisyMatrices, TextFormsScoreLikeTheBinaryOne) {
  const std::vector<float> all = values(2, 0.2);
  const double dcg = score(all).micro.dcg;
  for (const auto& [name, gap] :
       {std::pair{"d.txt", " "}, {"e.txt", " \t "}, {"text.matrix", " "}, {"d.csv", ", "}}) {
    EXPECT_EQ(
        evaluate(of_matrix(folder.write(name, text_of(all, kSize, gap))), benchmark).micro.dcg, dcg)
        << name;
  }
  const auto dcg_of = [&](const std::string& text) {
    return evaluate(of_matrix(folder.write("f.csv", text)), benchmark).micro.dcg;
  };
  const auto with_decimal_commas = [&](const char* gap) {
    std::string text = text_of(all, kSize, gap);
    std::ranges::replace(text, '.', ',');
    return text;
  };
  EXPECT_EQ(dcg_of("# Our method\n" + text_of(all, kSize, ",") + ",,,\n"), dcg);
  EXPECT_EQ(dcg_of(with_decimal_commas(";")), dcg);
  std::string wide = "\xFF\xFE";
  for (const char c : text_of(all, kSize, "\t")) wide += {c, '\0'};
  EXPECT_EQ(dcg_of(wide), dcg);
  EXPECT_THAT([&] { dcg_of(with_decimal_commas("\t")); },
              throws<DataError>("decimal commas need semicolons"));
  EXPECT_THAT([&] { dcg_of("a,b\n0,1\n1,0"); },
              throws<DataError>("row 1, column 1: expected a number"));
}

TEST_F(NoisyMatrices, FusionIsTheWeightedSum) {
  const std::vector<float> a = values(3, 0.15);
  const std::vector<float> b = values(4, 0.15);
  std::vector<float> sum;
  for (std::size_t i = 0; i < a.size(); ++i) sum.push_back(2 * a[i] + 0.5F * b[i]);
  const Method raw{{{.matrix = write(a), .weight = 2}, {.matrix = write(b), .weight = 0.5}}, false};
  EXPECT_EQ(evaluate(raw, benchmark).micro.dcg, score(sum).micro.dcg);

  const double alike =
      evaluate({{{.matrix = write(a)}, {.matrix = write(b)}}}, benchmark).micro.dcg;
  const Method plain_sum{{{.matrix = write(a)}, {.matrix = write(b)}}, false};
  EXPECT_NEAR(alike, evaluate(plain_sum, benchmark).micro.dcg, 0.01);
  const Method similarities{
      {{.matrix = write(a)}, {.matrix = write(values(4, 0.15, -1024)), .weight = -1}}};
  EXPECT_NEAR(evaluate(similarities, benchmark).micro.dcg, alike, 1e-3);
  EXPECT_THROW(evaluate({{{.matrix = write(a), .weight = 0}}}, benchmark), UsageError);
}

TEST_F(NoisyMatrices, GainsAndIntervalsTellMethodsApart) {
  const Evaluation weak = score(values(5, 0.1));
  const Evaluation strong = score(values(5, 0.13));
  const Evaluation difference = gain(weak, strong);
  EXPECT_NEAR(difference.micro.dcg, strong.micro.dcg - weak.micro.dcg, 1e-12);
  EXPECT_NEAR(difference.per_class[2].scores.first_tier,
              strong.per_class[2].scores.first_tier - weak.per_class[2].scores.first_tier, 1e-12);
  EXPECT_GT(bootstrap(difference).low.dcg, 0);
  EXPECT_NEAR(mean_of(std::array{weak, strong}).macro.dcg, (weak.macro.dcg + strong.macro.dcg) / 2,
              1e-12);
  EXPECT_THAT(normalised_dcg(std::array{Scores{.dcg = 0.25}, Scores{.dcg = 0.75}}),
              ElementsAre(-0.5, 0.5));

  // A mean of 60 is close to normal, so its interval is 1.96 standard errors either way.
  double variance = 0;
  for (const QueryScores& query : weak.per_query)
    variance += std::pow(query.scores.dcg - weak.micro.dcg, 2) / kSize;
  const Interval interval = bootstrap(weak, false, 4000);
  const double reach = 1.96 * std::sqrt(variance / kSize);
  EXPECT_NEAR(interval.high.dcg, weak.micro.dcg + reach, reach / 10);
  EXPECT_NEAR(interval.low.dcg, weak.micro.dcg - reach, reach / 10);

  benchmark.sample = 30;
  EXPECT_THAT([&] { gain(weak, score(values(5, 0.1))); }, throws<UsageError>("same queries"));
}

TEST_F(NoisyMatrices, FoldsAndSamplesKeepEachQuerysScore) {
  const std::vector<float> all = values(6, 0.2);
  const Evaluation whole = score(all);
  benchmark.fold = 1;
  benchmark.folds = 2;
  const Evaluation odd = score(all);
  ASSERT_EQ(odd.classes, 3);
  EXPECT_EQ(odd.per_class[1].name, "c3");
  EXPECT_EQ(odd.per_class[1].scores.dcg, whole.per_class[3].scores.dcg);
  benchmark.sample = 7;
  EXPECT_EQ(score(all).left_out.unsampled, 53);
}

TEST_F(NoisyMatrices, TheMapIsInClassOrder) {
  benchmark.map_side = 6;
  const DistanceMap map = score(values(7, 1)).map;
  ASSERT_EQ(map.cells.size(), 36);
  for (std::size_t i = 0; i < 36; ++i) EXPECT_EQ(map.cells[i] < 1, i / 6 == i % 6) << i;
  EXPECT_EQ(map.column_classes[5].name, "c5");
}

TEST(SeparateSets, AreScoredAsWorkedByHand) {
  const ScratchFolder folder;
  const Benchmark benchmark{{folder.write("q.csv", "1,x\n2,y\n3,z\n4,\n")},
                            {folder.write("t.csv", "1,y\n2,x\n3,x\n")}};
  const std::vector<float> values{2, 1, 3, 2, 1, 3, 1, 2, 3, 1, 2, 3};
  for (const fs::path& file :
       {folder.write("d.matrix", bytes_of(values)), folder.write("d.txt", text_of(values, 3, " ")),
        folder.write("d.npy", NpyHeader{"<f4", {4, 3}}.bytes().append(bytes_of(values)))}) {
    // The first query's classmates rank 1 and 3, and the second one's 2.
    const Evaluation result = evaluate(of_matrix(file), benchmark);
    EXPECT_DOUBLE_EQ(result.micro.nearest_neighbor, 0.5);
    EXPECT_DOUBLE_EQ(result.micro.first_tier, 0.25);
    EXPECT_DOUBLE_EQ(result.micro.e_measure, (0.8 + 0.5) / 2);
    EXPECT_DOUBLE_EQ(result.micro.mean_average_precision, (5.0 / 6 + 0.5) / 2);
    EXPECT_EQ(result.left_out.too_few_classmates, 1);
    EXPECT_EQ(result.left_out.classless, 1);
  }
  EXPECT_THAT([&] { evaluate(of_matrix(folder.write("e.txt", "1 2\n3 4\n")), benchmark); },
              throws<DataError>("2 x 2, but there are 4 queries and 3 targets"));
}

TEST(SeparateSets, IndexesScoreLikeTheirMatrixAndNoQueryFindsItself) {
  const Collection test(24, 100, 1);
  const Collection train(48, 100, 2);
  const Index queries = test.index(small_recipe());
  const Index targets = train.index(small_recipe());
  const Evaluation direct = evaluate({{{queries, targets}}}, {});
  EXPECT_EQ(direct.queries, 24);
  EXPECT_EQ(direct.models, 48);
  write_matrix(queries, {targets}, test / "d.matrix");
  EXPECT_EQ(evaluate_matrix(test / "d.matrix", {}).micro.dcg, direct.micro.dcg);
  EXPECT_EQ(evaluate({{{queries, targets}, {.matrix = test / "d.matrix"}}}, {}).micro.dcg,
            direct.micro.dcg);

  for (const bool rerank : {false, true}) {
    const Method within{{{.index = targets, .metric = {.rerank = rerank}}}};
    const Evaluation all = evaluate(within, {});
    const Evaluation some =
        evaluate(within, {{.pattern = "/([a-z]+)_000"}, {.pattern = "/([a-z]+)_"}});
    ASSERT_EQ(some.queries, 12);
    for (std::size_t i = 0; i < 12; ++i)
      EXPECT_EQ(some.per_query[i].scores.dcg, all.per_query[4 * i].scores.dcg);
  }
  EXPECT_EQ(evaluate({{{targets, targets}}}, {}).micro.dcg, evaluate(targets, {}).micro.dcg);
}

TEST(SeparateSets, AMatrixKnowsItsFilesAndNotOnlyTheirNames) {
  const Collection test(48, 100, 1);
  const Collection train(48, 100, 2);
  const Index queries = test.index(small_recipe());
  const Index namesakes = train.index(small_recipe());
  ASSERT_TRUE(std::ranges::equal(queries.names(), namesakes.names()));
  const fs::path file = test / "d.matrix";
  const auto expect_alike = [&](const Index& rows, const Index& columns) {
    write_matrix(rows, {columns}, file);
    const Benchmark benchmark{{.pattern = "/([a-z]+)_"}};
    EXPECT_EQ(evaluate(of_matrix(file), benchmark).micro.dcg,
              evaluate({{{rows, columns}}}, benchmark).micro.dcg);
  };
  expect_alike(queries, namesakes);

  update_index(test / "chairs.idx", {.paths = {test.meshes() / "chair"}, .recipe = small_recipe()});
  const Index renamed(test / "chairs.idx");
  ASSERT_EQ(std::ranges::count(queries.names(), renamed.names()[0]), 0);
  expect_alike(renamed, queries);

  const std::string selves = read_file(test / "d.matrix.selves.txt");
  test.write("d.matrix.selves.txt", "-\n");
  EXPECT_THAT([&] { evaluate(of_matrix(file), {}); }, throws<DataError>("has 1 lines"));
  test.write("d.matrix.selves.txt", selves);
  write_matrix(queries, {}, file);
  EXPECT_FALSE(fs::exists(test / "d.matrix.selves.txt"));
}

TEST(RankedLists, TakeEachTracksFormAndLeaveOtherFilesAlone) {
  const ScratchFolder folder;
  const Method method = of_matrix(folder.write("d.txt", "0 2 1.5\n2 0 2\n1.5 2 0\n"));
  folder.write("d.txt.rows.txt", "db/model_1.obj\ndb/model_2.obj\ndb/x/model_3.obj\n");
  const auto write = [&](const ListRequest& request) {
    return write_ranked_lists(method, {}, request, folder / "lists");
  };
  EXPECT_EQ(write({}), 3);
  EXPECT_EQ(read_file(folder / "lists/model_1"), "model_3 1.5\nmodel_2 2\n");
  write({ListStyle::kHeaded, 1});
  EXPECT_EQ(read_file(folder / "lists/model_2"), "model_2\nmodel_1 2\n");
  write({ListStyle::kDistanceFirst, 1});
  EXPECT_EQ(read_file(folder / "lists/model_3"), "1.5 model_1\n");

  folder.write("lists/model_2", "edited");
  EXPECT_THAT([&] { write({}); }, throws<UsageError>("model_2 exists and is not as shapedex"));
  write({ListStyle::kShapeNet});
  EXPECT_EQ(read_file(folder / "lists/1"), "3 1.5\n2 2\n");
  EXPECT_FALSE(fs::exists(folder / "lists/model_1"));
  EXPECT_EQ(read_file(folder / "lists/model_2"), "edited");
  EXPECT_THROW(write_ranked_lists(method, {}, {}, folder.path()), UsageError);

  folder.write("d.txt.rows.txt", "a/1.obj\nb/1.stl\nc/2.obj\n");
  EXPECT_THAT([&] { write({}); }, throws<DataError>("would both be '1'"));
}

}  // namespace
}  // namespace shapedex::testing
