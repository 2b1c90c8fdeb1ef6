#include <nlohmann/json.hpp>

#include "host/io/file.h"
#include "tests/host/command.h"
#include "tests/support/collection.h"

namespace shapedex::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Cli : public ::testing::Test {
 protected:
  [[nodiscard]] Outcome run(std::vector<std::string> arguments) const {
    return Command(folder.path(), std::move(arguments)).wait();
  }

  [[nodiscard]] json run_json(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"--format", "json"});
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return json::parse(outcome.out);
  }

  const Collection folder{48, 300};
};

TEST_F(Cli, IndexesQueriesAndScores) {
  const Outcome indexed = run({"index", "models", "-o", "db", "--preset", "paper"});
  ASSERT_EQ(indexed.status, 0) << indexed.err;
  EXPECT_EQ(indexed.out, "");
  EXPECT_THAT(indexed.err, HasSubstr("device: CPU"));
  EXPECT_EQ(run_json({"info", "db"})["models"], 48);

  const json found = run_json({"query", "db", "models/ring/ring_002.stl", "-k", "3"});
  ASSERT_EQ(found.size(), 3);
  EXPECT_EQ(
      found[0],
      json::parse(
          R"({"query": "models/ring/ring_002.stl", "rank": 1, "match": "models/ring/ring_002.stl", "distance": 0})"));
  EXPECT_EQ(run_json({"neighbors", "db", "-k", "2"}).size(), 96);
  EXPECT_EQ(run_json({"neighbors", "db", "--radius", "99"}).size(), 48 * 47);
  EXPECT_EQ(run_json({"neighbors", "db", "--radius", "0"}).size(), 0);

  const json scores = run_json({"eval", "db", "--channels", "R,T"});
  for (const char* key : {"nn", "ft", "st", "dcg", "map"}) EXPECT_GT(scores.at(key), 0.6) << key;
  EXPECT_EQ(run({"matrix", "--channels", "R,T", "db", "-o", "d.npy"}).status, 0);
  EXPECT_EQ(run_json({"eval", "d.npy"}), scores);
  EXPECT_NE(run_json({"eval", "db", "--channels", "R,T", "--metric", "l1"}), scores);
  EXPECT_EQ(run_json({"verify", "db", "--sample", "2"}).back()["passed"], true);
  EXPECT_EQ(run_json({"devices"})[0]["usable"], true);
}

TEST_F(Cli, ReportsRerankedScoresApartFromPlainOnes) {
  ASSERT_EQ(run({"index", "models", "-o", "db", "--preset", "paper"}).status, 0);
  const json plain = run_json({"eval", "db", "--channels", "S"});
  const json both = run_json({"eval", "db", "--channels", "S", "--rerank"});
  EXPECT_EQ(both.size(), 2 * plain.size());
  for (const auto& [key, score] : plain.items()) EXPECT_EQ(both.at("plain_" + key), score) << key;
  EXPECT_NE(both.at("map"), plain.at("map"));
  EXPECT_THAT(run({"eval", "db", "--rerank"}).out,
              ::testing::ContainsRegex("re-ranked\n.*plain\n"));

  ASSERT_EQ(run({"matrix", "db", "--channels", "S", "-o", "plain.npy"}).status, 0);
  EXPECT_EQ(run_json({"eval", "plain.npy", "--rerank"}), both);
  ASSERT_EQ(run({"matrix", "db", "--channels", "S", "--rerank", "-o", "reranked.npy"}).status, 0);
  EXPECT_EQ(run_json({"eval", "reranked.npy"}).at("map"), both.at("map"));
  EXPECT_EQ(run({"eval", "plain.npy", "--distinguish-mirrors"}).status, 2);
}

TEST_F(Cli, TakesEverySearchOption) {
  ASSERT_EQ(run({"index", "models", "-o", "db"}).status, 0);
  const json found =
      run_json({"query", "db", "models/ring/ring_002.stl", "--rerank", "--distinguish-mirrors",
                "--size-weight", "1", "--assume-unit", "in"});
  EXPECT_EQ(found.at(0).at("match"), "models/ring/ring_002.stl");
  EXPECT_EQ(run_json({"neighbors", "db", "--approximate"}), run_json({"neighbors", "db"}));
  EXPECT_EQ(run({"neighbors", "db", "--approximate", "--radius", "1"}).status, 2);
  EXPECT_EQ(run({"neighbors", "db", "--size-weight", "-1"}).status, 2);
  EXPECT_EQ(run({"eval", "db", "--assume-unit", "m"}).status, 2);
}

TEST_F(Cli, ClassifiesMeshesAndIndexes) {
  ASSERT_EQ(run({"index", "models", "-o", "db"}).status, 0);
  const json all = run_json({"classify", "db", "db", "--method", "means"});
  ASSERT_EQ(all.size(), 48);
  EXPECT_THAT(all[0].at("query").get<std::string>(),
              StartsWith("models/" + all[0].at("class").get<std::string>()));

  folder.write("labels.csv", "ring_000,=1+1\ngear_000,gear\n");
  const Outcome outcome = run({"classify", "db", "models/ring/ring_000.off", "absent.stl",
                               "--labels", "labels.csv", "--format", "csv"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.out, "query,class,confidence,distance\nmodels/ring/ring_000.off,'=1+1,1,0\n");
  EXPECT_EQ(run({"classify", "db", "db", "--method", "means", "--rerank"}).status, 2);
}

TEST_F(Cli, CalibratesShardsMergesAndExports) {
  ASSERT_EQ(run({"calibrate", "models", "-o", "own.toml"}).status, 0);
  for (const std::string part : {"1", "2"}) {
    ASSERT_EQ(run({"index", "models", "-o", part, "--config", "own.toml", "--shard", part + "/2",
                   "--memory", "0.25G"})
                  .status,
              0);
  }
  ASSERT_EQ(run({"merge", "1", "2", "-o", "db"}).status, 0);
  EXPECT_EQ(run_json({"info", "db"})["recipe"]["name"], "calibrated");
  ASSERT_EQ(run({"export", "db", "-o", "arrays"}).status, 0);
  EXPECT_EQ(fs::file_size(folder / "arrays/channel_R.npy"), 128 + 48 * 1024 * 4);
}

TEST_F(Cli, AnOutputThatWasEditedIsNoLongerReplaced) {
  ASSERT_EQ(run({"index", "models", "-o", "db"}).status, 0);
  const std::string ring = "models/ring/ring_000.off";
  for (const std::vector<std::string>& words :
       std::vector<std::vector<std::string>>{{"calibrate", "models/ring", "-o", "own.toml"},
                                             {"query", "db", ring, "--html", "page.html"},
                                             {"match", ring, ring, "--aligned", "moved.stl"},
                                             {"match", ring, ring, "--lines", "lines.ply"}}) {
    for (int time = 0; time < 2; ++time) ASSERT_EQ(run(words).status, 0) << words.back();
    const std::string edited = read_file(folder / words.back()) + "# tuned\n";
    folder.write(words.back(), edited);
    EXPECT_EQ(run(words).status, 2) << words.back();
    EXPECT_EQ(read_file(folder / words.back()), edited);
  }
}

TEST_F(Cli, ListsChooseFiles) {
  folder.write("list.txt",
               "\xEF\xBB\xBFmodels/ring/ring_000.off\r\n\r\n\"models/vase/vase_001.off\"\r\nmodels/"
               "gone.off\r\n");
  const Outcome outcome = run({"index", "--from-list", "list.txt", "-o", "db"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("skipped models/gone.off: No such file"));
  EXPECT_EQ(run_json({"info", "db"})["models"], 2);
}

TEST_F(Cli, SkippedFilesAreTalliedByCauseWithAFewOfEachNamed) {
  for (int i = 0; i < 12; ++i) folder.write("models/part" + std::to_string(i) + ".sldprt", "x");
  folder.write("models/plan.obj", "v 0 0 0\nv 1 0 0\nl 1 2\n");
  folder.write("models/scan.e57", "points");
  folder.write("models/scan.las", "points");
  folder.write("models/large.stl", "version https://git-lfs.github.com/spec/v1\n");
  let_files_settle();
  for (int pass = 0; pass < 2; ++pass) {
    const Outcome outcome = run({"index", "models", "-o", "db"});
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err,
                HasSubstr("files skipped, by cause:\n"
                          "  12  SolidWorks CAD model: export a mesh, such as STL or 3MF\n"
                          "   2  point cloud in another format: save it as PLY, PCD or XYZ\n"
                          "   1  Git LFS pointer: run `git lfs pull`\n"
                          "   1  drawing of lines: extrude it"));
    EXPECT_THAT(outcome.err, HasSubstr("7 of them are not named above; `shapedex info db`"));
    int named = 0;
    for (std::size_t at = 0; (at = outcome.err.find("skipped models/", at)) != std::string::npos;
         ++at)
      ++named;
    EXPECT_EQ(named, 9);
  }
  EXPECT_EQ(run_json({"info", "db"})["skipped_files"].size(), 16);
}

TEST_F(Cli, ABadFileIsNamedWithItsCauseAndSkipped) {
  folder.write("models/bad.off", "OFF\n3 1 0\n0 0 0\n1 0 x\n0 1 0\n3 0 1 2\n");
  const Outcome outcome = run({"index", "models", "-o", "db"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err,
              HasSubstr("skipped models/bad.off: line 4: expected a number, found 'x'"));
  EXPECT_EQ(run_json({"info", "db"})["skipped"], 1);
  EXPECT_THAT(run({"info", "db"}).out, HasSubstr("models/bad.off  line 4"));
  EXPECT_EQ(run({"query", "db", "models/ring/ring_000.off", "models/bad.off"}).status, 3);
  EXPECT_EQ(run({"query", "db", "models/bad.off"}).status, 1);
  EXPECT_EQ(run({"info", "models/bad.off"}).status, 1);
}

TEST_F(Cli, WrongUsageIsTwoAndFailureIsOne) {
  ASSERT_EQ(run({"index", "models", "-o", "db"}).status, 0);
  for (const std::vector<std::string>& words :
       std::vector<std::vector<std::string>>{{},
                                             {"frobnicate"},
                                             {"index", "models"},
                                             {"index", "-o", "x"},
                                             {"index", "models", "-o", "x", "--preset", "none"},
                                             {"index", "models", "-o", "x", "--shard", "3/2"},
                                             {"neighbors", "db", "-k", "-1"},
                                             {"neighbors", "db", "--memory", "lots"},
                                             {"eval", "db", "--format", "xml"},
                                             {"eval", "db", "--label-pattern", "("}}) {
    EXPECT_EQ(run(words).status, 2) << ::testing::PrintToString(words);
  }
  folder.write("x.cla", "PSB 1\n1 3\na 0 3\n7\n8\n9\n");
  const Outcome unlabelled = run({"eval", "db", "--labels", "x.cla"});
  EXPECT_EQ(unlabelled.status, 1);
  EXPECT_THAT(unlabelled.err, HasSubstr("the label '7' has no model"));
  EXPECT_EQ(run({"query", "nowhere", "models/ring/ring_000.off"}).status, 1);
  EXPECT_EQ(run({"index", "models", "-o", "gpu", "--device", "cuda"}).status,
            run_json({"devices"})[1]["usable"] ? 0 : 1);
  EXPECT_THAT(run({"query", "--help"}).out, HasSubstr("Example: shapedex query"));
}

TEST_F(Cli, NamesStayText) {
  folder.write("=cmd/a,\"b\"\x1B[2J.off", read_file(folder / "models/ring/ring_000.off"));
  ASSERT_EQ(run({"index", "=cmd", "-o", "db"}).status, 0);
  const std::vector<std::string> words{"neighbors", "db", "--against", "db"};
  EXPECT_EQ(run_json(words)[0]["match"], "=cmd/a,\"b\"\x1B[2J.off");
  EXPECT_THAT(run(words).out, HasSubstr("=cmd/a,\"b\"?[2J.off"));
  EXPECT_THAT(run({"neighbors", "db", "--against", "db", "--format", "csv"}).out,
              StartsWith("query,rank,match,distance\n\"'=cmd/a,\"\"b\"\"\x1B[2J.off\",1,"));
}

}  // namespace
}  // namespace shapedex::testing
