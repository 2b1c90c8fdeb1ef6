#include "shapedex/engine.h"
#include "shapedex/job.h"
#include "tests/support/collection.h"

namespace shapedex::testing {
namespace {

TEST(JobEngine, AllStepsShareOneUnlessTheyHaveResourcesOfTheirOwn) {
  const Collection folder{36, 100};
  const auto counts_after = [&](const std::string& steps) {
    folder.write("job.toml", "[collection]\npaths = 'models'\n" + steps);
    const Engine engine;
    run_job_file({folder / "job.toml"}, {.device = Device::kCpu, .engine = &engine});
    return engine.counts();
  };
  const SetUpCounts shared = counts_after("[neighbors]\nsweep.k = [1, 2]\n[matrix]\n[eval]");
  EXPECT_EQ(shared.back_ends, 1);
  EXPECT_GT(shared.descriptor_lists, 0);
  EXPECT_EQ(counts_after("[neighbors]\nk = 3\nmemory = '17M'").descriptor_lists, 0);
}

}  // namespace
}  // namespace shapedex::testing
