// The public API on each device.
#include "shapedex/eval.h"
#include "shapedex/verify.h"
#include "tests/backend/backend_test.h"
#include "tests/support/collection.h"

namespace shapedex::testing {
namespace {

TEST_P(Backend, OneIndexGivesTheSameResultsOnEveryDevice) {
  if (!GetParam().device) GTEST_SKIP() << "the public API never picks this back end";
  const Options here{.device = *GetParam().device};
  const Options cpu{.device = Device::kCpu, .threads = 1};
  const Collection collection(36, 60);
  update_index(collection / "db.idx", {.paths = {collection.meshes()}, .recipe = small_recipe()},
               here);
  const Index index(collection / "db.idx");

  write_matrix(index, {}, collection / "here.matrix", here);
  write_matrix(index, {}, collection / "cpu.matrix", cpu);
  EXPECT_EQ(read_floats(collection / "here.matrix"), read_floats(collection / "cpu.matrix"));
  EXPECT_EQ(all_neighbors(index, {.k = 4}, here), all_neighbors(index, {.k = 4}, cpu));
  const Search every_option{
      .metric = {.distinguish_mirrors = true, .size_weight = 0.2, .rerank = true}};
  EXPECT_EQ(all_neighbors(index, every_option, here), all_neighbors(index, every_option, cpu));
  write_matrix(index, {.metric = every_option.metric}, collection / "here.matrix", here);
  EXPECT_EQ(ranking_of(read_floats(collection / "here.matrix"), index.size(), every_option, true),
            all_neighbors(index, every_option, cpu));
  EXPECT_EQ(evaluate(index, {}, {}, here).micro.dcg, evaluate(index, {}, {}, cpu).micro.dcg);

  std::vector<std::string> nearest;
  const std::array meshes{Mesh(collection.meshes() / "vase/vase_002.stl")};
  query(
      index, meshes, {.k = 1},
      [&](std::size_t, std::span<const Neighbor> found) {
        EXPECT_EQ(found[0].distance, 0);
        nearest.push_back(index.names()[found[0].model]);
      },
      here);
  EXPECT_THAT(nearest, ::testing::ElementsAre("models/vase/vase_002.stl"));
}

TEST_P(Backend, VerifyHoldsTheDeviceAgainstBothReferences) {
  if (!GetParam().device) GTEST_SKIP() << "the public API never picks this back end";
  const Collection collection(12, 200);
  const Verification result = verify_meshes(
      std::array{collection.meshes()}, Recipe::preset("paper"), 4, {.device = *GetParam().device});
  EXPECT_EQ(result.models, 4);
  EXPECT_EQ(std::count_if(result.checks.begin(), result.checks.end(),
                          [&](const Check& check) { return check.subject == backend->name(); }),
            5);
  for (const Check& check : result.checks)
    EXPECT_TRUE(check.passed()) << check.test << ": " << check.worst;
}

}  // namespace
}  // namespace shapedex::testing
