// Files as they are on the disk, and the command.
#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "host/io/file.h"
#include "shapedex/cluster.h"
#include "tests/duplicates/library.h"
#include "tests/host/command.h"
#include "tests/mesh/packing.h"

namespace shapedex::testing {
namespace {

using namespace shapes;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;
using ::testing::StartsWith;

using Causes = std::map<std::string, std::string>;

Options noting(Causes& causes) {
  return {.skipped = [&](std::string_view name, std::string_view cause) {
    causes.emplace(name, cause);
  }};
}

std::string amf_text(const RawMesh& mesh, std::string_view unit) {
  std::string text = fmt::format(R"(<amf unit="{}"><object id="1"><mesh><vertices>)", unit);
  for (const auto [x, y, z] : mesh.vertices) {
    text += fmt::format("<vertex><coordinates><x>{}</x><y>{}</y><z>{}</z></coordinates></vertex>",
                        x, y, z);
  }
  text += "</vertices><volume>";
  for (const auto [a, b, c] : mesh.faces)
    text += fmt::format("<triangle><v1>{}</v1><v2>{}</v2><v3>{}</v3></triangle>", a, b, c);
  return text + "</volume></mesh></object></amf>";
}

// Runs each task in this process, after a hook that gets the number of its queue.
struct InlineCluster final : Cluster {
  struct Queue final : TaskQueue {
    void push(std::string task) override { results.push_back(run_task(shared, task)); }
    std::optional<std::string> pop() override { return results.at(taken++); }

    std::string shared;
    std::vector<std::string> results;
    std::size_t taken = 0;
  };

  std::size_t workers() override { return 2; }
  std::unique_ptr<TaskQueue> open(std::string shared) override {
    on_open(queues++);
    auto queue = std::make_unique<Queue>();
    queue->shared = std::move(shared);
    return queue;
  }

  std::function<void(int queue)> on_open;
  int queues = 0;
};

TEST(Files, ThoseChangedOrMissingAreReportedAndNotJudged) {
  Library library;
  const RawMesh mesh = blob(1, 300);
  for (const char* name : {"a", "b", "c", "d"}) library.add(name, mesh);
  const Index index = library.index();
  // Still a copy, but not the file that was indexed.
  library.add_turned("a", mesh);
  fs::remove(library / "m/b.off");
  Causes causes;
  const Duplicates found = find_duplicates(index, {}, noting(causes));
  EXPECT_THAT(rows_of(found, index, index), ElementsAre("1 c d same bytes"));
  EXPECT_THAT(causes, ElementsAre(Pair("m/a.off", HasSubstr("changed")),
                                  Pair("m/b.off", HasSubstr("missing"))));
  EXPECT_EQ(found.skipped, 2);
}

TEST(Files, OneThatChangesDuringTheJobIsReportedToo) {
  Library library;
  for (int i = 0; i < 100; ++i) library.add_turned(std::to_string(i), blob(i / 2, 1000));
  const Index index = library.index();
  InlineCluster cluster;
  cluster.on_open = [&](int queue) {
    if (queue == 1) library.add("7", box({1, 1, 1}, 1));
  };
  Causes causes;
  Options options = noting(causes);
  options.cluster = &cluster;
  EXPECT_EQ(find_duplicates(index, {}, options).pairs.size(), 49);
  EXPECT_THAT(causes, ElementsAre(Pair("m/7.off", HasSubstr("changed"))));
}

TEST(Files, OneReachedTwiceIsNotItsOwnCopy) {
  Library library;
  for (const char* name : {"a", "hard", "soft"}) library.add(name, blob(1, 300));
  const Index index = library.index();
  fs::remove(library / "m/hard.off");
  fs::remove(library / "m/soft.off");
  fs::create_hard_link(library / "m/a.off", library / "m/hard.off");
  fs::create_symlink("a.off", library / "m/soft.off");
  const Duplicates found = find_duplicates(index);
  EXPECT_THAT(found.pairs, IsEmpty());
  EXPECT_EQ(found.reached_twice, 2);
  EXPECT_THAT(library.rows(), IsEmpty());
}

TEST(Files, MembersOfArchivesAreJudged) {
  Library library;
  const RawMesh mesh = blob(1, 300);
  library.add("a", mesh);
  const std::string turned = off_text(rotated(mesh, library.random));
  library.write("m/kit.tar.gz", pack("kit.tar.gz", {{"b.off", off_text(mesh)}, {"c.off", turned}}));
  EXPECT_THAT(library.rows(), ElementsAre("1 a b same bytes", "1 a c same geometry"));
}

TEST(Files, OneOfSeveralObjectsIsNoCopyOfTheFile) {
  Library library;
  RawMesh kit = box({1, 2, 3}, 1);
  library.add("part", kit);
  add_box(kit, {3, 0, 0}, {1, 2, 3}, 1);
  library.add("kit", kit);
  EXPECT_THAT(library.rows(), IsEmpty());
}

TEST(Files, DeclaredUnitsCountTowardsTheSize) {
  Library library;
  const RawMesh mesh = blob(1, 300);
  library.write("m/a.amf", amf_text(mesh, "inch"));
  library.write("m/b.amf", amf_text(scaled(mesh, 25.4), "millimeter"));
  library.write("m/c.amf", amf_text(mesh, "millimeter"));
  library.add("d", scaled(mesh, 25.4));
  EXPECT_THAT(library.rows(),
              ElementsAre("1 a b same geometry", "1 a d same geometry", "- a c scaled"));
}

TEST(Files, OneWithoutAUnitDoesNotJoinTwoDeclaredSizes) {
  Library library;
  const RawMesh mesh = blob(1, 300);
  library.add("a", quartered(mesh));
  library.write("m/b.amf", amf_text(mesh, "inch"));
  library.write("m/c.amf", amf_text(mesh, "millimeter"));
  library.write("m/d.amf", amf_text(rotated(mesh, library.random), "inch"));
  EXPECT_THAT(library.rows(), ElementsAre("1 a c remeshed", "2 b d same geometry", "- a b scaled"));
  EXPECT_NEAR(find_duplicates(library.index()).pairs.at(2).scale, 1 / 25.4, 1e-6);
}

TEST(Files, OneWithoutAUnitHasAGroupForEachDeclaredSizeInAnotherIndex) {
  Library bare;
  Library declared;
  const RawMesh mesh = blob(1, 300);
  bare.add("a", quartered(mesh));
  declared.write("m/b.amf", amf_text(mesh, "inch"));
  declared.write("m/c.amf", amf_text(mesh, "millimeter"));
  declared.write("m/d.amf", amf_text(rotated(mesh, declared.random), "inch"));
  EXPECT_THAT(bare.rows({.against = declared.index()}),
              ElementsAre("1 a b remeshed", "1 a d remeshed", "2 a c remeshed"));
}

TEST(Files, ARequestOutOfItsLimitsIsRefused) {
  Library library;
  library.add("a", blob(1, 300));
  for (const double tolerance : {0.0, 0.5, std::nan("")})
    EXPECT_THAT([&] { (void)library.rows({.tolerance = tolerance}); },
                throws<UsageError>("tolerance"));
}

TEST(DuplicatesCommand, PrintsEachPairAndLeavesTheFilesAlone) {
  Library library;
  const RawMesh mesh = blob(1, 300);
  library.add("a", mesh);
  library.add("b", mesh);
  library.add("c", scaled(mesh, 2));
  (void)library.index();
  const auto run = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"duplicates", "db.idx"});
    return Command(library.path(), std::move(words)).wait();
  };
  const Outcome csv = run({"--format", "csv", "--tolerance", "1%"});
  EXPECT_EQ(csv.status, 0);
  EXPECT_THAT(csv.out, StartsWith("group,a,b,kind,deviation,scale,mirrored,gap,shared\n"
                                  "1,m/a.off,m/b.off,same bytes,0,1,false,0,1\n"
                                  ",m/a.off,m/c.off,scaled,"));
  const auto listed = nlohmann::json::parse(run({"--format", "json"}).out).at(1);
  EXPECT_TRUE(listed["group"].is_null());
  EXPECT_NEAR(listed["transform"][0][0].get<double>(), 0.5, 1e-6);
  EXPECT_EQ(nlohmann::json::parse(run({"--format", "json", "--allow", "scaled"}).out)[1]["group"],
            1);
  EXPECT_EQ(run({"--allow", "bent"}).status, 2);
  EXPECT_EQ(read_file(library / "m/b.off"), off_text(mesh));

  fs::remove(library / "m/b.off");
  const Outcome partial = run({});
  EXPECT_EQ(partial.status, 3);
  EXPECT_THAT(partial.err, HasSubstr("m/b.off"));
}

}  // namespace
}  // namespace shapedex::testing
