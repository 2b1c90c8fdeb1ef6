// Other people's files: the order of their rows, similarities and embeddings.
#include <fmt/format.h>

#include <cmath>

#include "host/eval/benchmark_sets.h"
#include "host/eval/matrix_options.h"
#include "host/eval/orientation.h"
#include "host/io/hash.h"
#include "host/io/npy.h"
#include "shapedex/error.h"
#include "tests/support/collection.h"
#include "tools/shapes/solids.h"

namespace shapedex::testing {
namespace {

using ::testing::HasSubstr;

// Seventy points in seven overlapping clusters. Files list the classes in turn, and labels list
// them one after another, so a wrong order shows in the scores.
class ForeignFiles : public ::testing::Test {
 protected:
  static constexpr std::size_t kSize = 70, kClasses = 7, kDimensions = 13;

  ForeignFiles() {
    shapes::Random random(1);
    for (std::size_t i = 0; i < kSize; ++i) {
      names += fmt::format("{}\n", i);
      for (std::size_t d = 0; d < kDimensions; ++d)
        points.push_back(random.between(-1, 1) + (d == i % kClasses ? 2 : 0));
    }
    std::string table;
    std::string cla = fmt::format("PSB 1\n{} {}\n", kClasses, kSize);
    for (std::size_t c = 0; c < kClasses; ++c) {
      cla += fmt::format("c{} 0 {}\n", c, kSize / kClasses);
      for (std::size_t i = c; i < kSize; i += kClasses) {
        table += fmt::format("{},c{}\n", i, c);
        cla += fmt::format("{}\n", i);
      }
    }
    benchmark.labels.file = folder.write("labels.csv", table);
    folder.write("labels.cla", cla);
    rows = folder.write("names.txt", names);
    truth = dcg({.matrix = npy("truth", between(&ForeignFiles::euclidean)), .rows = rows});
  }

  [[nodiscard]] double dot(std::size_t a, std::size_t b) const {
    double sum = 0;
    for (std::size_t d = 0; d < kDimensions; ++d)
      sum += double{points[a * kDimensions + d]} * points[b * kDimensions + d];
    return sum;
  }
  [[nodiscard]] double euclidean(std::size_t a, std::size_t b) const {
    return std::sqrt(dot(a, a) + dot(b, b) - 2 * dot(a, b));
  }
  [[nodiscard]] double cosine(std::size_t a, std::size_t b) const {
    return dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
  }

  using Measure = std::function<double(const ForeignFiles&, std::size_t, std::size_t)>;
  [[nodiscard]] std::vector<float> between(const Measure& measure,
                                           std::optional<float> diagonal = {}) const {
    std::vector<float> values;
    for (std::size_t a = 0; a < kSize; ++a) {
      for (std::size_t b = 0; b < kSize; ++b)
        values.push_back(a == b && diagonal ? *diagonal : measure(*this, a, b));
    }
    return values;
  }
  [[nodiscard]] std::vector<float> distances(std::optional<float> diagonal = {}) const {
    return between(&ForeignFiles::euclidean, diagonal);
  }
  [[nodiscard]] std::vector<float> cosines(std::optional<float> diagonal = {}) const {
    return between(&ForeignFiles::cosine, diagonal);
  }

  fs::path npy(const std::string& stem, const std::vector<float>& values) {
    const NpyHeader header{"<f4", {kSize, values.size() / kSize}};
    return folder.write(stem + ".npy", header.bytes().append(bytes_of(values)));
  }

  double dcg(const DistanceSource& source) { return dcg_of({{source}}); }
  double dcg_of(const Method& method) {
    said.clear();
    return evaluate(method, benchmark, {.note = [&](std::string_view text) { said += text; }})
        .micro.dcg;
  }

  ScratchFolder folder;
  std::vector<float> points;
  std::string names, said;
  fs::path rows;
  Benchmark benchmark;
  double truth = 0;
};

TEST_F(ForeignFiles, TheOrderIsNeverGuessed) {
  ASSERT_GT(truth, 0.7);
  const fs::path file = npy("m", distances());
  const fs::path bare = folder.write("bare.matrix", bytes_of(distances()));
  const DistanceSource named{.matrix = file, .rows = rows};
  for (const fs::path& unnamed : {file, bare}) {
    EXPECT_THAT([&] { dcg({.matrix = unnamed}); }, throws<UsageError>("--label-order"));
    EXPECT_THROW(dcg_of({{named, {.matrix = unnamed}}}), UsageError);
  }
  EXPECT_LT(dcg({.matrix = file, .in_label_order = true}), 0.6);
  EXPECT_THAT(said, HasSubstr("rows in the order of " + benchmark.labels.file.string()));

  benchmark.labels.file = folder / "labels.cla";
  EXPECT_THROW(dcg({.matrix = file}), UsageError);
  EXPECT_LT(dcg({.matrix = bare}), 0.6);
  EXPECT_THAT(said, HasSubstr("Princeton's convention"));
  EXPECT_EQ(dcg({.matrix = bare, .rows = rows}), truth);
}

TEST_F(ForeignFiles, NamesComeFromAnOptionOrFromEitherFileBesideIt) {
  const fs::path file = npy("m", distances());
  for (const char* list : {"m.rows.txt", "m.npy.rows.txt"}) {
    folder.write(list, names);
    EXPECT_EQ(dcg({.matrix = file, .in_label_order = true}), truth);
    EXPECT_THAT(said, HasSubstr("rows named by " + (folder / list).string()));
  }
  const std::string turned = names.substr(2) + "0\n";
  folder.write("m.npy.rows.txt", turned);
  folder.write("m.npy.columns.txt", turned);
  EXPECT_THAT([&] { dcg({.matrix = file}); }, throws<UsageError>("m.rows.txt differ"));
  EXPECT_EQ(dcg({.matrix = file, .rows = rows}), truth);

  std::string table;
  for (std::size_t i = 0; i < kSize; ++i) table += fmt::format("{},other\n", i);
  EXPECT_EQ(dcg({.matrix = file, .rows = folder.write("order.csv", table)}), truth);
  const std::vector<float> shifted =
      between([&](auto&, std::size_t a, std::size_t b) { return euclidean(a, (b + 1) % kSize); });
  folder.write("n.columns.txt", turned);
  benchmark.target_labels.file = folder / "labels.cla";
  EXPECT_EQ(dcg({.matrix = npy("n", shifted), .rows = rows}), truth);
}

TEST_F(ForeignFiles, SimilaritiesAreRefusedWhateverTheDiagonalAndScoreOnceMarked) {
  const auto of_cosines = [&](auto&, std::size_t a, std::size_t b) { return 1 - cosine(a, b); };
  DistanceSource plain{.matrix = npy("d", between(of_cosines, 0)), .rows = rows};
  const double expected = dcg(plain);
  for (const float diagonal : {1.0F, 0.0F, 1e9F, INFINITY, -INFINITY, NAN}) {
    DistanceSource source{.matrix = npy("s", cosines(diagonal)), .rows = rows};
    EXPECT_THAT([&] { dcg(source); }, throws<DataError>("--values similarities")) << diagonal;
    source.weight = -1;
    EXPECT_EQ(dcg(source), expected);
    source.values = Values::kSimilarities;
    EXPECT_EQ(dcg(source), expected);

    source = {.matrix = npy("masked", distances(diagonal)), .rows = rows};
    EXPECT_EQ(dcg(source), truth) << diagonal;
    source.values = Values::kSimilarities;
    EXPECT_THAT([&] { dcg(source); }, throws<DataError>("but holds distances")) << diagonal;
  }
  DistanceSource marked{.matrix = npy("s", cosines(1)), .values = Values::kDistances, .rows = rows};
  EXPECT_LT(dcg(marked), 0.4);
  marked.values = Values::kSimilarities;
  EXPECT_NEAR(dcg_of({{plain, marked}}), expected, 1e-6);
  plain.metric.rerank = marked.metric.rerank = true;
  EXPECT_NEAR(dcg(marked), dcg(plain), 1e-6);
}

TEST_F(ForeignFiles, SimilaritiesBetweenSeparateSetsGetANote) {
  std::string others;
  std::string table;
  for (std::size_t i = 0; i < kSize; ++i) {
    others += fmt::format("t{}\n", i);
    table += fmt::format("t{},c{}\n", i, i % kClasses);
  }
  benchmark.target_labels.file = folder.write("targets.csv", table);
  DistanceSource source{
      .matrix = npy("s", cosines()), .rows = rows, .columns = folder.write("t.txt", others)};
  dcg(source);
  EXPECT_THAT(said, HasSubstr("worse than chance"));
  source.values = Values::kSimilarities;
  EXPECT_GT(dcg(source), 0.7);
}

TEST_F(ForeignFiles, SomeQueriesAmongAllTargetsHaveADiagonalToo) {
  const auto first_rows = [&](const char* name, const std::vector<float>& values) {
    const NpyHeader header{"<f4", {3, kSize}};
    return folder.write(name, header.bytes().append(bytes_of(std::span(values).first(3 * kSize))));
  };
  benchmark = {{folder.write("q.csv", "0,c0\n1,c1\n2,c2\n")}, benchmark.labels};
  DistanceSource source{
      .matrix = first_rows("s.npy", cosines()), .rows = benchmark.labels.file, .columns = rows};
  EXPECT_THAT([&] { dcg(source); }, throws<DataError>("--values similarities"));
  source.values = Values::kSimilarities;
  EXPECT_EQ(dcg(source),
            dcg({.matrix = npy("e", points), .values = Values::kCosine, .rows = rows}));
}

TEST(Orientation, NoiseWithAZeroDiagonalIsNeverTakenForSimilarities) {
  shapes::Random random(2);
  for (std::size_t trial = 0; trial < 400; ++trial) {
    const std::size_t size = 1 + trial % 40;
    std::vector<std::vector<float>> matrix(size, std::vector<float>(size));
    for (std::size_t a = 0; a < size; ++a) {
      for (std::size_t b = 0; b < a; ++b) matrix[a][b] = matrix[b][a] = random.between(0, 1);
    }
    const auto row = [&](std::size_t i) { return matrix[i]; };
    EXPECT_NE(orientation_of(first_numbers(size), row, row), Orientation::kSimilarities) << trial;
    for (std::size_t a = 0; a < size; ++a) matrix[a][a] = 1;
    if (size < 16) continue;
    EXPECT_EQ(orientation_of(first_numbers(size), row, row), Orientation::kSimilarities) << trial;
  }
}

TEST_F(ForeignFiles, EmbeddingsScoreLikeTheirDistances) {
  std::string text;
  for (std::size_t at = 0; at < points.size(); at += kDimensions)
    text += fmt::format("{}\n", fmt::join(std::span(points).subspan(at, kDimensions), ","));
  std::vector<float> tiny = points;
  for (float& value : tiny) value = std::ldexp(value, -90);
  for (const fs::path& file : {npy("e", points), folder.write("e.csv", text),
                               folder.write("e.matrix", bytes_of(points)), npy("tiny", tiny)}) {
    EXPECT_EQ(dcg({.matrix = file, .values = Values::kEuclidean, .rows = rows}), truth) << file;
    EXPECT_EQ(dcg({.matrix = file, .values = Values::kCosine, .rows = rows}),
              dcg({.matrix = npy("s", cosines()), .values = Values::kSimilarities, .rows = rows}));
  }
  DistanceSource vectors{.matrix = folder / "e.npy", .values = Values::kEuclidean, .rows = rows};
  DistanceSource matrix{.matrix = folder / "truth.npy", .rows = rows};
  EXPECT_NEAR(dcg_of({{matrix, vectors}}), truth, 1e-6);
  benchmark.target_labels.file = folder.write("targets.csv", "69,c6\n7,c0\n8,c1\n14,c0\n");
  EXPECT_EQ(dcg(vectors), dcg(matrix));
  benchmark.target_labels = {};
  vectors.metric.rerank = matrix.metric.rerank = true;
  EXPECT_NEAR(dcg(vectors), dcg(matrix), 1e-6);
}

TEST_F(ForeignFiles, EmbeddingsAreListedWithTheirDistances) {
  DistanceSource source{.matrix = folder.write("e.txt", "3 0\n3 4\n-6 0\n3 0\n"),
                        .values = Values::kEuclidean,
                        .rows = folder.write("four.txt", "a\nb\nc\nd\n")};
  write_ranked_lists({{source}}, {}, {}, folder / "lists");
  EXPECT_EQ(read_file(folder / "lists/a"), "d 0\nb 4\nc 9\n");
  source.values = Values::kCosine;
  write_ranked_lists({{source}}, {}, {}, folder / "lists");
  EXPECT_THAT(read_file(folder / "lists/a"),
              ::testing::MatchesRegex("d 0\nb 0\\.(4|39999)[0-9]*\nc 2\n"));
}

TEST_F(ForeignFiles, EmbeddingsThatCannotBeAreNamed) {
  const auto fails = [&](const std::vector<float>& values, Values kind, const char* message) {
    const DistanceSource source{.matrix = npy("e", values), .values = kind, .rows = rows};
    EXPECT_THAT([&] { dcg(source); }, throws<DataError>(message));
  };
  fails(points, Values::kUnstated, "--values cosine");
  fails(distances(), Values::kEuclidean, "not embeddings");
  fails(cosines(), Values::kCosine, "not embeddings");
  std::fill_n(&points[kDimensions], kDimensions, 0);
  fails(points, Values::kCosine, "e.npy: row 2 is all zeros");
  points[0] = INFINITY;
  fails(points, Values::kEuclidean, "row 1 has a value that is not finite");
  rows = folder.write("more.txt", names + "70\n");
  fails(points, Values::kEuclidean, "70 x 13, but there are 71 models");
}

TEST_F(ForeignFiles, SharedOptionsReachOnlyTheMatricesThatTheyCanBeFor) {
  folder.write("own.rows.txt", names);
  std::vector<DistanceSource> sources{
      {.matrix = folder / "own.npy"}, {}, {.matrix = folder / "bare.npy"}};
  MatrixOptions{{Values::kDistances, Values::kCosine}, {rows}}.apply(sources, benchmark);
  EXPECT_EQ(sources[0].rows, "");
  EXPECT_EQ(sources[2].rows, rows);
  EXPECT_EQ(sources[2].values, Values::kCosine);

  sources[1].matrix = folder / "princeton.matrix";
  const MatrixOptions shared{.rows = {rows}};
  EXPECT_THAT([&] { shared.apply(sources, {{folder / "labels.cla"}}); },
              throws<UsageError>("--rows once for each matrix"));
  const MatrixOptions too_few{{Values::kCosine, Values::kCosine}};
  EXPECT_THROW(too_few.apply(sources, benchmark), UsageError);
  EXPECT_THAT([&] { shared.apply({}, benchmark); }, throws<UsageError>("there is none"));
}

}  // namespace
}  // namespace shapedex::testing
