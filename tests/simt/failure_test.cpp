// What only an emulated machine can stage: several GPUs, a full one, and one that fails.
#include "host/descriptor/context_settings.h"
#include "host/io/file.h"
#include "host/runtime/call.h"
#include "kernels/cpu/cpu.h"
#include "kernels/cuda/cuda.h"
#include "shapedex/error.h"
#include "shapedex/searcher.h"
#include "tests/backend/backend_test.h"
#include "tests/simt/simt.h"
#include "tests/support/collection.h"

namespace shapedex::testing {
namespace {

const Options on_gpu{.device = Device::kCuda};

TEST(EmulatedMachine, AFullGpuTakesSmallerBatchesAndSplitsALargeMesh) {
  const Batch batch({shapes::blob(1, 300), shapes::blob(2, 9000), shapes::plate(2, 1, 30)});
  simt::reset();
  const auto expected = kernels::cuda::make_backend()->describe(batch.views, paper().grids());
  simt::reset({.memory_bytes = 450'000});
  const auto found = kernels::cuda::make_backend()->describe(batch.views, paper().grids());
  EXPECT_GT(simt::usage().failed_allocations, 3);
  for (std::size_t i = 0; i < expected.size(); ++i) EXPECT_EQ(found[i].sums, expected[i].sums) << i;

  simt::reset({.memory_bytes = 50'000});
  EXPECT_THROW(kernels::cuda::make_backend()->describe(batch.views, paper().grids()),
               kernels::OutOfDeviceMemory);
  EXPECT_EQ(simt::usage().live_bytes, 0);
}

TEST(EmulatedMachine, AutoLeavesToTheCpuOnlyAMeshThatDoesNotFit) {
  const Batch batch({shapes::blob(1, 300), shapes::blob(2, 200'000), shapes::blob(3, 200)});
  const std::span<const kernels::MeshView> views = batch.views;
  const auto grids = paper().grids();
  simt::reset({.memory_bytes = 1'900'000});
  EXPECT_THROW(Call(on_gpu).backend(0).describe(views, grids), kernels::OutOfDeviceMemory);

  std::vector<std::string> notes;
  Call call({.note = [&](std::string_view text) { notes.emplace_back(text); }});
  const auto found = call.backend(1e6).describe(views, grids);
  ASSERT_EQ(found.size(), 3);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto on_cpu = kernels::cpu::make_backend()->describe(views.subspan(i, 1), grids)[0].sums;
    EXPECT_EQ(found[i].sums == on_cpu, i == 1) << i;
    if (i != 1) {
      EXPECT_EQ(found[i].sums,
                kernels::cuda::make_backend()->describe(views.subspan(i, 1), grids)[0].sums);
    }
  }
  EXPECT_EQ(call.backend(0).surfaces(views.subspan(1, 1)).size(), 1);
  EXPECT_EQ(call.backend(0).visible_sources(views.subspan(1, 1)).size(), 1);
  EXPECT_THAT(notes, ::testing::ElementsAre(::testing::HasSubstr("CUDA"),
                                            ::testing::HasSubstr("goes to the CPU")));
}

TEST(EmulatedMachine, ABatchWaitsOnlyForItsPosesItsSamplesAndItsResults) {
  const Batch batch({shapes::blob(1, 100), shapes::blob(2, 60)});
  const Encoder encoder(Recipe::standard());
  simt::reset();
  kernels::cuda::make_backend()->describe(batch.views, encoder.grids());
  EXPECT_EQ(simt::usage().round_trips, 5);
}

TEST(EmulatedMachine, EachGpuHasOnePoolWhichEndsWithTheBackEnd) {
  simt::reset({.devices = 2});
  auto backend = kernels::cuda::make_backend();
  EXPECT_EQ(simt::usage().live_pools, 2);
  backend.reset();
  EXPECT_EQ(simt::usage().live_pools, 0);
}

TEST(EmulatedMachine, AFullGpuComparesInSmallerTiles) {
  const Collection collection(360, 40);
  const Index index = collection.index(small_recipe());
  const auto expected = all_neighbors(index, {.k = 3}, {.device = Device::kCpu});

  constexpr std::size_t kSelfTestBytes = 1'900'000;
  simt::reset({.memory_bytes = kSelfTestBytes});
  const Collection wide(1400, 20);
  const Index columns = wide.index(small_recipe());
  const MatrixRequest request{.against = columns, .metric = {.invariant = false}};
  write_matrix(index, request, collection / "cpu.npy", {.device = Device::kCpu});
  write_matrix(index, request, collection / "gpu.npy", on_gpu);
  EXPECT_GT(simt::usage().failed_allocations, 0);
  EXPECT_TRUE(read_file(collection / "gpu.npy") == read_file(collection / "cpu.npy"));

  simt::reset({.memory_bytes = kSelfTestBytes});
  EXPECT_EQ(all_neighbors(index, {.k = 3}, on_gpu), expected);
  EXPECT_GT(simt::usage().failed_allocations, 0);
}

TEST(EmulatedMachine, ASearcherTestsEachGpuOnceAndUploadsItsIndexOnce) {
  const Collection collection(200, 30);
  const Collection one(1, 30, 2);
  const Index queries = one.index(small_recipe());
  const Index index = collection.index(small_recipe());
  const Metric metric{.distinguish_mirrors = true, .size_weight = 0.1};
  const Ranking expected =
      all_neighbors(queries, {.metric = metric}, {.device = Device::kCpu}, index);
  simt::reset({.devices = 2});
  {
    const Searcher searcher(index, metric, Engine(on_gpu));
    std::vector<std::uint64_t> uploads;
    for (int i = 0; i < 4; ++i) {
      const std::uint64_t before = simt::usage().uploaded_bytes;
      Ranking found(1);
      searcher.neighbors_of(queries, {}, [&](std::size_t, std::span<const Neighbor> hits) {
        for (const auto [distance, model] : hits) found[0].emplace_back(distance, model);
      });
      EXPECT_EQ(found, expected);
      uploads.push_back(simt::usage().uploaded_bytes - before);
    }
    EXPECT_EQ(searcher.engine().counts().gpu_tests, 2);
    // Calls alternate between the two.
    EXPECT_LT(5 * uploads[2], uploads[1]);
    EXPECT_EQ(uploads[3], uploads[2]);
  }
  EXPECT_EQ(simt::usage().live_bytes, 0);
}

TEST(EmulatedMachine, CodesGiveTheSameAnswersOnGpusAsOnTheCpu) {
  const Collection collection(20, 30);
  const Index index = collection.index();
  const Index again(collection / "db.idx");
  simt::reset({.devices = 2});
  {
    const Engine engine(on_gpu);
    const Options gpu{.engine = &engine};
    const Options cpu{.device = Device::kCpu};
    for (const Metric& metric :
         {Metric(),
          Metric{.channels = {"O", "H"}, .distinguish_mirrors = true, .size_weight = 0.1}}) {
      const Search search{.k = 3, .metric = metric};
      EXPECT_EQ(all_neighbors(index, search, gpu), all_neighbors(index, search, cpu));
      EXPECT_EQ(all_neighbors(again, search, gpu, index), all_neighbors(again, search, cpu, index));
    }
  }
  EXPECT_EQ(simt::usage().live_bytes, 0);
}

TEST(EmulatedMachine, AFullGpuMatchesShapeContextsInSmallerBatches) {
  namespace contexts = kernels::contexts;
  const Batch batch({shapes::blob(1, 100)});
  std::vector<contexts::Model> models;
  std::vector<contexts::Cloud> clouds;
  std::vector<contexts::Pair> pairs;
  for (std::uint32_t i = 0; i < 9; ++i) {
    clouds.emplace_back(
        models.emplace_back(contexts::describe(batch.views[0], {12, i, true})).samples);
    pairs.push_back({{i}, {i / 2}, {{1, 1, 1}, {1, 1, 1}, {1, 0, 0}}});
  }
  const auto distances = [&](const std::unique_ptr<kernels::Backend>& backend) {
    return backend->contexts().distances(matcher_of({}), {clouds, pairs});
  };
  simt::reset({.memory_bytes = 40'000});
  EXPECT_EQ(distances(kernels::cuda::make_backend()), distances(kernels::cpu::make_backend()));
  EXPECT_GT(simt::usage().failed_allocations, 1);
  simt::reset({.memory_bytes = 4'000});
  EXPECT_THROW(distances(kernels::cuda::make_backend()), kernels::OutOfDeviceMemory);
  EXPECT_EQ(simt::usage().live_bytes, 0);
}

TEST(EmulatedMachine, IndexingUsesEveryGpuAndSeveralStreams) {
  const Collection collection(30, 150);
  IndexRequest request{.paths = {collection.meshes()}, .recipe = small_recipe()};
  simt::reset({.devices = 2});
  list_devices();
  const simt::Usage self_test = simt::usage();

  // Files that claim the whole budget each force many batches.
  for (const auto& entry : fs::recursive_directory_iterator(collection.meshes())) {
    if (entry.path().extension() == ".off")
      collection.write(entry.path(), read_file(entry.path()) + std::string(2'400'000, '\n'));
  }
  simt::reset({.devices = 2});
  EXPECT_EQ(
      update_index(collection / "two.idx", request, {.device = Device::kCuda, .memory = 16 << 20})
          .models,
      30);
  EXPECT_GT(simt::usage().launches[0], self_test.launches[0]);
  EXPECT_GT(simt::usage().launches[1], self_test.launches[1]);
  EXPECT_GT(simt::usage().streams_used, self_test.streams_used + 2);

  simt::reset();
  update_index(collection / "one.idx", request, on_gpu);
  EXPECT_TRUE(contents(collection / "one.idx") == contents(collection / "two.idx"));
}

TEST(EmulatedMachine, AJobThatNamesAGpuLeavesTheOthersAlone) {
  for (const unsigned gpu : {0U, 1U, 5U}) {
    simt::reset({.devices = 3});
    Call({.device = Device::kCuda, .gpu = gpu}).backend(0);
    for (unsigned other = 0; other < 3; ++other)
      EXPECT_EQ(simt::usage().launches[other] > 0, other == gpu % 3) << gpu << ' ' << other;
  }
}

TEST(EmulatedMachine, AFailingGpuIsAClearErrorAndLeavesTheIndexWhole) {
  const Collection collection(12, 100);
  const fs::path folder = collection / "db.idx";
  simt::reset();
  list_devices();
  const std::uint64_t self_test = simt::usage().launches[0];
  update_index(folder,
               {.paths = {collection.meshes()}, .exclude = {"b*"}, .recipe = small_recipe()},
               on_gpu);
  const auto before = contents(folder);

  for (const std::uint64_t launches : {0, 2, 4, 6}) {
    simt::reset({.launches_until_failure = self_test + launches});
    EXPECT_THAT([&] { update_index(folder, {.paths = {collection.meshes()}}, on_gpu); },
                throws<DeviceError>("launch failure"));
    EXPECT_TRUE(contents(folder) == before);
    EXPECT_EQ(simt::usage().live_bytes, 0);
  }
  simt::reset();
  EXPECT_EQ(update_index(folder, {.paths = {collection.meshes()}}, on_gpu).described, 3);
}

TEST(EmulatedMachine, AutoTakesAGpuOnlyForALargeJobAndAfterItsSelfTest) {
  const auto chosen = [](double core_seconds) { return Call({}).backend(core_seconds).name(); };
  simt::reset();
  EXPECT_THAT(chosen(0.01), ::testing::StartsWith("CPU"));
  EXPECT_EQ(simt::usage().launches[0], 0);
  EXPECT_THAT(chosen(1e6), ::testing::StartsWith("CUDA"));
  // Only what it would save counts.
  const Call call({.threads = 1});
  EXPECT_TRUE(call.repays_gpu(0.4));
  EXPECT_FALSE(call.repays_gpu(0.4, 2));
  EXPECT_FALSE(call.repays_gpu(1e6, 1));
  simt::reset({.launches_until_failure = 3});
  EXPECT_THAT(chosen(1e6), ::testing::StartsWith("CPU"));
  simt::reset({.devices = 0});
  EXPECT_THAT(chosen(1e6), ::testing::StartsWith("CPU"));
  EXPECT_THAT([] { Call{on_gpu}; }, throws<DeviceError>("no CUDA-capable device"));
}

}  // namespace
}  // namespace shapedex::testing
