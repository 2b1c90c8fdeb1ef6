// What to keep, what may go, and what has leaked.
#include <fmt/core.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "host/io/file.h"
#include "host/io/text.h"
#include "shapedex/error.h"
#include "shapedex/leaks.h"
#include "tests/duplicates/library.h"
#include "tests/host/command.h"
#include "tests/mesh/packing.h"

namespace shapedex::testing {
namespace {

using namespace shapes;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

Rows names_of(const std::vector<fs::path>& paths) {
  Rows names;
  for (const fs::path& path : paths) names.push_back(path.stem());
  return names;
}

Rows redundant(const Library& library, const DuplicateRequest& request = {}) {
  const Index index = library.index();
  return names_of(redundant_files(index, find_duplicates(index, request)));
}

Outcome run(const Library& library, std::vector<std::string> words) {
  (void)library.index();
  words.insert(words.begin(), {"duplicates", "db.idx"});
  return Command(library.path(), std::move(words)).wait();
}

TEST(Prefer, PicksTheFileThatTheOthersAreProvedAgainst) {
  Library library;
  const RawMesh mesh = blob(1, 300);
  library.add("fine", quartered(mesh));
  library.add("x/new", mesh);
  library.add("x/old", mesh);
  library.add_turned("y/oldest", mesh);
  const auto now = fs::file_time_type::clock::now();
  int days = 0;
  for (const char* name : {"x/new", "fine", "x/old", "y/oldest"})
    fs::last_write_time(library / fmt::format("m/{}.off", name), now - std::chrono::days(++days));
  const auto kept = [&](std::vector<std::string> prefer) {
    const Index index = library.index();
    const Duplicates found = find_duplicates(index, {.prefer = std::move(prefer)});
    EXPECT_EQ(found.pairs.size(), 3);
    for (const DuplicatePair& pair : found.pairs) EXPECT_EQ(pair.a, found.pairs[0].a);
    return std::string(index.name(found.pairs.at(0).a));
  };
  EXPECT_EQ(kept({}), "m/fine.off");
  EXPECT_EQ(kept({"newest"}), "m/x/new.off");
  EXPECT_EQ(kept({"oldest"}), "m/y/oldest.off");
  EXPECT_EQ(kept({"x/*", "oldest"}), "m/x/old.off");
  EXPECT_EQ(kept({"*old*", "newest"}), "m/x/old.off");
  EXPECT_THAT([&] { kept({"newset"}); }, throws<UsageError>("newset"));
}

TEST(Redundant, SparesWhatIsKeptWhatIsNoCopyAndWhatIsInAnArchive) {
  Library library;
  const RawMesh mesh = blob(1, 300);
  library.add("a", mesh);
  library.add("b", mesh);
  library.add_turned("c", mesh);
  library.add("larger", scaled(mesh, 2));
  library.add("noisy", noisy(mesh, 5e-4, library.random));
  library.write("m/kit.zip", pack("kit.zip", {{"d.off", off_text(mesh)}}));
  EXPECT_THAT(redundant(library), ElementsAre("b", "c"));
  EXPECT_EQ(find_duplicates(library.index()).redundant_bytes,
            fs::file_size(library / "m/b.off") + fs::file_size(library / "m/c.off"));
  // A group keeps one file that is in no archive.
  EXPECT_THAT(redundant(library, {.prefer = {"*.zip"}}), ElementsAre("b", "c"));
}

TEST(Redundant, LeavesOutAFileIfItOrTheKeptOneHasChangedSinceTheCheck) {
  Library library;
  for (int i = 0; i < 8; ++i) library.add(std::to_string(i), blob(i / 2, 300));
  const Index index = library.index();
  const Duplicates found = find_duplicates(index);
  EXPECT_THAT(names_of(redundant_files(index, found)), ElementsAre("1", "3", "5", "7"));
  library.add("0", blob(9, 300));
  library.add("3", blob(9, 300));
  fs::remove(library / "m/4.off");
  fs::create_symlink("5.off", library / "m/4.off");
  EXPECT_THAT(names_of(redundant_files(index, found)), ElementsAre("7"));
}

TEST(Redundant, NeverListsBothFilesOfIndexesThatOverlap) {
  Library library;
  for (const char* name : {"a", "b", "c"}) library.add(name, blob(1, 300));
  EXPECT_THAT(redundant(library, {.against = library.index()}), ElementsAre("b", "c"));
}

TEST(RedundantCommand, PrintsPathsAloneAndNoneThatALineWouldSplit) {
  const Library library;
  for (const char* name : {"a", "b c"}) library.add(name, blob(1, 300));
  const fs::path other = library.write("x\ny/z/d.off", off_text(blob(1, 300))).parent_path();
  update_index(library / "db.idx", {.paths = {other}}, {.device = Device::kCpu});
  const std::string first = fs::canonical(library / "m/b c.off");
  const Outcome lines = run(library, {"--redundant"});
  EXPECT_EQ(lines.out, first + '\n');
  EXPECT_EQ(lines.status, 3);
  const Outcome nuls = run(library, {"--redundant", "--null"});
  EXPECT_EQ(nuls.out, first + '\0' + fs::canonical(other / "d.off").native() + '\0');
  EXPECT_EQ(nuls.status, 0);
  EXPECT_TRUE(fs::exists(first));
}

TEST(DuplicatesCommand, TheTableFitsATerminalAndTheSummaryNamesTheTolerance) {
  const Library library;
  const std::string name = std::string(90, 'x') + '/' + std::string(150, 'y');
  library.add(name + "1", blob(1, 300));
  library.add(name + "2", blob(1, 300));
  const Outcome outcome = run(library, {"--tolerance", "0.05mm"});
  EXPECT_THAT(outcome.out, StartsWith("kind "));
  for (std::string_view rest = outcome.out; !rest.empty();) EXPECT_LE(take_line(rest).size(), 120);
  EXPECT_EQ(std::ranges::count(outcome.out, 'x'), 2 * 90);
  EXPECT_THAT(outcome.err, HasSubstr("tolerance: 0.05 mm"));
  EXPECT_THAT(outcome.err, HasSubstr("would free"));
  EXPECT_THAT(run(library, {"--tolerance", "0.05"}).err, HasSubstr("5% of a model's diameter"));
  EXPECT_EQ(run(library, {"--tolerance", "0.05km"}).status, 2);
}

TEST(DuplicatesCommand, AnswersForAFileThatNoIndexHolds) {
  Library library;
  for (int i = 0; i < 3; ++i) library.add(std::to_string(i), blob(i, 300));
  library.write("new/known.stl", binary_stl(rotated(blob(1, 300), library.random)));
  library.write("new/unknown.stl", binary_stl(blob(7, 300)));
  library.write("new/broken.stl", "solid");
  const auto against = [&](const char* file) {
    return run(library, {"--against", file, "--format", "json"});
  };
  const auto rows = nlohmann::json::parse(against("new/known.stl").out);
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0]["a"], "m/1.off");
  EXPECT_EQ(rows[0]["b"], "new/known.stl");
  EXPECT_EQ(rows[0]["b_bytes"], fs::file_size(library / "new/known.stl"));
  EXPECT_EQ(against("new/unknown.stl").out, "[]\n");
  EXPECT_EQ(against("new/broken.stl").status, 1);
  EXPECT_EQ(against("new/absent.stl").status, 1);
  EXPECT_THAT(run(library, {"--against", "m/1.off", "--redundant"}).out, IsEmpty());
}

TEST(Leaks, EachTestModelGetsOneVerdict) {
  Library train;
  Library test;
  const auto shape = [](int i) { return blob(i, 1200); };
  for (int i = 0; i < 12; ++i) train.add(std::to_string(i), shape(i));
  test.add_turned("copy", scaled(shape(0), 3));
  test.add_turned("changed", noisy(shape(1), 5e-4, test.random));
  test.add_turned("suspect", mapped(shape(2), [](const Vertex& p) {
                    return Vertex{1.08 * p[0], p[1], p[2]};
                  }));
  test.add("clean", shape(20));
  test.add("gone", shape(21));
  const Index index = test.index();
  fs::remove(test / "m/gone.off");
  const Leaks leaks = find_leaks(index, find_duplicates(index, {.against = train.index()}));
  EXPECT_EQ(index.name(leaks.copies.at(0)), "m/copy.off");
  EXPECT_EQ(index.name(leaks.changed.at(0)), "m/changed.off");
  EXPECT_EQ(index.name(leaks.suspects.at(0).test), "m/suspect.off");
  EXPECT_EQ(leaks.summary(index.size()),
            "1 of 5 test models have a copy, 1 more a changed version; suspects: 1; clean: 1; not "
            "judged: 1");

  const Outcome outcome = Command(test.path(), {"duplicates", "db.idx", "--against",
                                                train / "db.idx", "--leak-check", "out"})
                              .wait();
  EXPECT_THAT(outcome.err, HasSubstr("\n" + leaks.summary(index.size()) + "\n"));
  EXPECT_EQ(read_file(test / "out/clean.txt"), "m/clean.off\n");
  EXPECT_THAT(read_file(test / "out/suspects.csv"), HasSubstr("\nm/suspect.off,m/2.off,"));
}

TEST(Leaks, AFileInBothSetsIsALeak) {
  const Library library;
  library.add("a", blob(1, 300));
  const Index index = library.index();
  EXPECT_EQ(find_leaks(index, find_duplicates(index, {.against = index})).copies.size(), 1);
}

}  // namespace
}  // namespace shapedex::testing
