#include "shapedex/eval.h"

#include <cmath>

#include "host/io/hash.h"
#include "host/io/npy.h"
#include "host/labels/labels.h"
#include "shapedex/error.h"
#include "tests/support/collection.h"

namespace shapedex::testing {
namespace {

using ::testing::ElementsAre;

// Models on a line, so that each ranking can be read off.
std::string line_matrix(const std::vector<float>& places) {
  std::vector<float> values;
  for (const float a : places) {
    for (const float b : places) values.push_back(std::abs(a - b));
  }
  return std::string(bytes_of(values));
}

constexpr std::string_view kCla =
    "PSB 1\n4 8\n\nall 0 0\n\na all 3\n1\n2\n3\n\npair all 2\n4\n5\n\n-1 0 3\n6\n7\n8\n";

TEST(Eval, RerankingFollowsChainsThatPlainDistanceCutsAcross) {
  // Two long parallel rows of points, each a class, much closer together than they are long.
  constexpr int kRow = 40;
  std::vector<float> values;
  std::string labels;
  std::string names;
  for (int a = 0; a < 2 * kRow; ++a) {
    names += std::to_string(a) + '\n';
    labels += std::to_string(a) + (a < kRow ? ",upper\n" : ",lower\n");
    for (int b = 0; b < 2 * kRow; ++b)
      values.push_back(std::hypot(a % kRow - b % kRow, 6 * (a / kRow - b / kRow)));
  }
  const ScratchFolder folder;
  const LabelSource source{folder.write("rows.csv", labels)};
  folder.write("d.rows.txt", names);
  const Evaluation result =
      evaluate_reranked_matrix(folder.write("d.matrix", bytes_of(values)), source);
  ASSERT_TRUE(result.plain);
  EXPECT_EQ(result.plain->micro.dcg, evaluate_matrix(folder / "d.matrix", source).micro.dcg);
  EXPECT_LT(result.plain->micro.first_tier, 0.6);
  EXPECT_GT(result.micro.first_tier, 0.75);

  values[1] = -1;
  EXPECT_THAT([&] { evaluate_reranked_matrix(folder.write("d.matrix", bytes_of(values)), source); },
              throws<DataError>("0 or more, not -1"));
}

TEST(Eval, ScoresAreThoseWorkedByHand) {
  const ScratchFolder folder;
  const fs::path matrix = folder.write("d.matrix", line_matrix({0, 2, 9, -2, 5, 30, 31, 32}));
  const Evaluation result = evaluate_matrix(matrix, {folder.write("x.cla", kCla)});
  // Classmates rank 1 and 4 for the first model, whose tie goes to the lower number; 1 and 4 for
  // the second; 2 and 3 for the third.
  EXPECT_EQ(result.queries, 3);
  EXPECT_EQ(result.classes, 1);
  EXPECT_DOUBLE_EQ(result.micro.nearest_neighbor, 2.0 / 3);
  EXPECT_DOUBLE_EQ(result.micro.first_tier, 0.5);
  EXPECT_DOUBLE_EQ(result.micro.second_tier, 1);
  EXPECT_DOUBLE_EQ(result.micro.e_measure, 2 / (7.0 / 2 + 1));
  EXPECT_DOUBLE_EQ(result.micro.dcg, (1.5 + 1.5 + 1 + 1 / std::log2(3)) / 6);
  EXPECT_DOUBLE_EQ(result.micro.mean_average_precision, (1.5 + 1.5 + 0.5 + 2.0 / 3) / 6);
}

TEST(Eval, MacroWeighsClassesAlike) {
  const ScratchFolder folder;
  const fs::path matrix = folder.write("d.matrix", line_matrix({0, 1, 2, 3, 4, 5, -10, 15, -30}));
  const Evaluation result =
      evaluate(Method{{{.matrix = matrix, .in_label_order = true}}},
               {{folder.write("x.csv", "a,x\nb,x\nc,x\nd,x\ne,x\nf,x\ng,y\nh,y\ni,y\n")}});
  EXPECT_DOUBLE_EQ(result.micro.nearest_neighbor, 7.0 / 9);
  EXPECT_DOUBLE_EQ(result.macro.nearest_neighbor, (1 + 1.0 / 3) / 2);
}

TEST(Eval, AnIndexAndItsMatricesScoreAlikeInAnyOrder) {
  const Collection collection(60, 200);
  const Index index = collection.index();
  std::string table;
  for (const fs::path name : index.names()) {
    table.insert(0, name.stem().string() + ',' + name.parent_path().filename().string() + '\n');
  }
  const LabelSource labels{collection.write("labels.csv", table)};
  const double dcg = evaluate(index, {}).micro.dcg;
  EXPECT_GT(dcg, 0.8);
  EXPECT_NEAR(evaluate(index, labels).micro.dcg, dcg, 1e-12);
  EXPECT_EQ(evaluate(index, {.pattern = "([a-z]+)_\\d+"}).micro.dcg, dcg);
  for (const char* name : {"d.npy", "d.matrix", "d.csv"}) {
    write_matrix(index, {}, collection / name);
    EXPECT_EQ(evaluate_matrix(collection / name, {}).micro.dcg, dcg) << name;
    EXPECT_NEAR(evaluate_matrix(collection / name, labels).micro.dcg, dcg, 1e-12) << name;
  }
  write_matrix(index, {.labels = labels.file}, collection / "bare.matrix");
  fs::remove(collection / "bare.matrix.rows.txt");
  EXPECT_NEAR(
      evaluate(Method{{{.matrix = collection / "bare.matrix", .in_label_order = true}}}, {labels})
          .micro.dcg,
      dcg, 1e-12);
}

TEST(Eval, RowsStreamThroughLittleMemory) {
  const Collection collection(1500, 20);
  const Index index = collection.index(small_recipe());
  EXPECT_EQ(evaluate(index, {}, {}, {.memory = 16 << 20}).micro.dcg, evaluate(index, {}).micro.dcg);
}

TEST(Eval, AMatrixOfTheWrongSizeSaysSo) {
  const ScratchFolder folder;
  const LabelSource labels{folder.write("x.cla", kCla)};
  const auto fails = [&](const char* name, const std::string& bytes, const char* message) {
    EXPECT_THAT(
        [&] {
          evaluate(Method{{{.matrix = folder.write(name, bytes), .in_label_order = true}}},
                   {labels});
        },
        throws<DataError>(message));
  };
  fails("d.matrix", line_matrix({1, 2, 3}), "wrong size: it is 3 x 3, but");
  fails("d.matrix", "12345", "wrong size: 5 bytes");
  fails("d.matrix", "", "wrong size: it is 0 x 0");
  fails("d.npy", NpyHeader{"<f4", {8, 7}}.bytes() + std::string(224, 0), "it is 8 x 7, but");
  fails("d.npy", NpyHeader{"<f8", {8, 8}}.bytes() + "1234", "cut short");
  fails("d.npy", NpyHeader{"<i4", {8, 8}}.bytes(), "not float16, float32");
  fails("d.matrix", line_matrix({1, 2, 3, 4, NAN, 6, 7, 8}), "is not a number");
}

TEST(Labels, FindTheirModelsByAnyTailOfTheName) {
  const std::vector<std::string> names{"db/1/m12.off", "db/a/x.stl", "db/b/x.stl", "db/b/y.v2.obj",
                                       "db/z.ply"};
  EXPECT_THAT(
      models_of({"l", {"y.v2", "b\\x.stl", "12", "/home/db/z.ply", "./db/a/x.stl"}, {}}, names),
      ElementsAre(3, 2, 0, 4, 1));
  EXPECT_THAT(
      [&] {
        models_of({"l.cla", {"12", "13", "14"}, {}}, names);
      },
      throws<DataError>("l.cla: the label '13' has no model (2 of 3"));
  EXPECT_THAT(
      [&] {
        models_of({"l", {"x"}, {}}, names);
      },
      throws<DataError>("could be db/a/x.stl or db/b/x.stl"));
  EXPECT_THAT(
      [&] {
        models_of({"l", {"z", "z.ply"}, {}}, names);
      },
      throws<DataError>("labelled twice"));
}

TEST(Labels, FindModelsWhoseNamesAreShorter) {
  const Labels labels{"l", {"db/1/m12.off", "db/a/x.stl", "db/b/x.stl", "db/y.obj"}, {}};
  EXPECT_THAT(models_of(labels, std::vector<std::string>{"y", "b/x", "a/x.stl", "12"}),
              ElementsAre(3, 2, 1, 0));
  EXPECT_THAT(
      [&] {
        models_of(labels, std::vector<std::string>{"y", "x", "12"});
      },
      throws<DataError>("x is labelled twice"));
  EXPECT_THAT(
      [&] {
        models_of(labels, std::vector<std::string>{"y", "b/x", "a/x", "12", "y"});
      },
      throws<DataError>("could be y or y"));
}

TEST(Labels, TablesReadAsSpreadsheetsSaveThem) {
  for (const char* text :
       {"a,x\n\"b, \"\"2\"\"\",y\nc,x",
        "\xEF\xBB\xBFName,Class\r\na,x\r\n\"b, \"\"2\"\"\",y\r\n,\r\n c , x \r\n\r\n",
        "name;class\ra;x\rb, \"2\";y\rc;x;;\r",
        "My labels\t\t\n\nNotes\tLabel\tFile name\n\"two\nlines\"\tx\ta\n\ty\tb, "
        "\"2\"\n\tx\tc\n"}) {
    const Labels labels = parse_label_table(text);
    EXPECT_THAT(labels.models, ElementsAre("a", "b, \"2\"", "c")) << text;
    EXPECT_THAT(labels.classes, ElementsAre(0, 1, 0)) << text;
  }
  EXPECT_THAT([] { parse_label_table("a,x\nb,y,z\n"); },
              throws<DataError>("line 2: with more than two columns"));
  EXPECT_THAT([] { parse_label_table("a,x\n\"b,y\nc,x\n"); },
              throws<DataError>("line 2: a quote is never closed"));
}

TEST(Labels, MissingClassesAreDistractorsAndSlipsAreQueried) {
  EXPECT_THAT(parse_label_table("a,caf\u00E9\nb,cafe\u0301\n").classes, ElementsAre(0, 0));
  EXPECT_THAT(parse_label_table("a,NA\nb,\nc,-1.0\nd,x\n").classes,
              ElementsAre(kNoClass, kNoClass, kNoClass, 0));
  EXPECT_THAT([] { parse_label_table("a,chair\nb,Chair\n"); },
              throws<DataError>("line 2: 'Chair' may be a slip"));
}

TEST(Labels, ATableCutAnywhereGivesItsFirstRowsOrAnError) {
  constexpr std::string_view kTable = "name,class\r\n\"a \"\"1\"\"\",x\r\nb,\"y\"\r\n";
  for (std::size_t size = 0; size < kTable.size(); ++size) {
    try {
      EXPECT_LE(parse_label_table(kTable.substr(0, size)).models.size(), 2);
    } catch (const DataError& error) {
      EXPECT_THAT(error.what(), ::testing::HasSubstr("quote is never closed"));
    }
  }
}

TEST(Labels, AClaFileMustAddUp) {
  EXPECT_THAT(parse_cla("PSB 1\n3 0\na x 0\nb x 0\na y 0\n").class_names,
              ElementsAre("a (x)", "b", "a (y)"));
  EXPECT_THAT(parse_cla(kCla).classes, ElementsAre(1, 1, 1, 2, 2, kNoClass, kNoClass, kNoClass));
  for (std::size_t size = 0; size + 1 < kCla.size(); ++size)
    EXPECT_THROW(parse_cla(kCla.substr(0, size)), DataError) << size;
  EXPECT_THAT([] { parse_cla("PSB 1\n2 3\na 0 2\n1\nb 0 1\n3\n"); },
              throws<DataError>("line 5: class a has fewer models"));
}

}  // namespace
}  // namespace shapedex::testing
