// However a run ends, the next one keeps its work and finishes. bench/scale.py does this at length.
#include <csignal>
#include <thread>

#include "host/runtime/stopwatch.h"
#include "host/store/catalog.h"
#include "shapedex/error.h"
#include "shapedex/verify.h"
#include "tests/host/command.h"
#include "tests/support/collection.h"
#include "tools/shapes/solids.h"

namespace shapedex::testing {
namespace {

class Interruption : public ::testing::Test {
 protected:
  [[nodiscard]] std::size_t committed() const { return Catalog::exists(db) ? Index(db).size() : 0; }

  void expect_next_run_to_finish() const {
    const std::size_t kept = committed();
    EXPECT_EQ(update_index(db, {.paths = {folder.meshes()}}, {.device = Device::kCpu}).described,
              kModels - kept);
    EXPECT_TRUE(contents(db) == expected);
    EXPECT_TRUE(verify_index(db, 0).checks.back().passed());
    fs::remove_all(db);
  }

  static constexpr std::size_t kModels = 1000;
  const Collection folder{kModels, 200};
  const fs::path db = folder / "run.idx";
  // The least memory, so that a run commits several times.
  const std::vector<std::string> words{"index",    "models", "-o",       "run.idx",
                                       "--memory", "16M",    "--device", "cpu"};
  const std::map<std::string, Record> expected = (folder.index(), contents(folder / "db.idx"));
};

TEST_F(Interruption, AKillOrCtrlCAtAnyMomentLosesNothingCommitted) {
  const Stopwatch watch;
  ASSERT_EQ(Command(folder.path(), words).wait().status, 0);
  const double seconds = watch.seconds();
  fs::remove_all(db);
  shapes::Random random(1);
  for (int run = 0; run < 10; ++run) {
    const int signal = run % 3 == 2 ? SIGINT : SIGKILL;
    const Command command(folder.path(), words);
    std::this_thread::sleep_for(std::chrono::duration<double>(random.between(0, seconds)));
    const std::size_t seen = committed();
    command.signal(signal);
    EXPECT_THAT(command.wait().status, ::testing::AnyOf(0, -signal));
    EXPECT_GE(committed(), seen);
    expect_next_run_to_finish();
  }
}

TEST(Cancelling, NeverCommitsAHalfMadeDescriptor) {
  // Meshes of many chunks, so that one thread is inside a parallel loop when the other stops.
  const Collection folder(4, 60'000);
  folder.index();
  const auto expected = contents(folder / "db.idx");
  const Options stop_at_once{.device = Device::kCpu,
                             .progress = [](const Progress&) { return false; }};
  for (int run = 0; run < 20; ++run) {
    const fs::path db = folder / std::to_string(run);
    EXPECT_THROW(update_index(db, {.paths = {folder.meshes()}}, stop_at_once), Cancelled);
    for (const auto& [name, record] : contents(db))
      EXPECT_TRUE(record == expected.at(name)) << name;
  }
}

TEST_F(Interruption, AFullDiskIsAnErrorAndTheNextRunFinishes) {
  for (const std::uint64_t limit : {1'000, 100'000}) {
    update_index(db, {.paths = {folder.meshes()}, .exclude = {"[c-z]*_*"}},
                 {.device = Device::kCpu});
    const std::size_t kept = committed();
    const Outcome outcome = Command(folder.path(), words, limit).wait();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, ::testing::HasSubstr("error: "));
    EXPECT_GE(committed(), kept);
    expect_next_run_to_finish();
  }
}

}  // namespace
}  // namespace shapedex::testing
