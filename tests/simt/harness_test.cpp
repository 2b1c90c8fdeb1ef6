// The harness has to catch the mistakes that it is there for.
#include <gmock/gmock.h>

#include "kernels/cuda/stream.cuh"

namespace shapedex::kernels::cuda {
namespace {

using Shared = int[64];

__global__ void read_next_thread(bool with_barrier, int* out) {
  auto& shared = shared_memory<Shared>();
  shared[threadIdx.x] = static_cast<int>(threadIdx.x);
  if (with_barrier) __syncthreads();
  if (threadIdx.x == 0) out[0] = shared[63];
  if (threadIdx.x == 63) out[1] = shared[0];
}

__global__ void sync_half_a_warp() {
  if (threadIdx.x < 16) __syncwarp();
}

std::vector<int> exchanged(bool reverse_order, bool with_barrier, std::size_t outputs = 2) {
  simt::reset({.reverse_order = reverse_order});
  Stream stream(0);
  const auto out = stream.allocate<int>(outputs);
  stream.launch<Shared>(read_next_thread, 1, 64, with_barrier, out.get());
  return stream.download(out.get(), outputs);
}

TEST(Harness, AMissingBarrierShowsInEitherOrder) {
  using ::testing::ElementsAre;
  EXPECT_THAT(exchanged(false, true), ElementsAre(63, 0));
  EXPECT_THAT(exchanged(true, true), ElementsAre(63, 0));
  EXPECT_THAT(exchanged(false, false), ElementsAre(-1, 0));
  EXPECT_THAT(exchanged(true, false), ElementsAre(63, -1));
}

TEST(Harness, WorkWaitsUntilTheHostAsksForIt) {
  simt::reset();
  Stream stream(0);
  int out[2] = {};
  stream.launch<Shared>(read_next_thread, 1, 64, true, +out);
  EXPECT_EQ(out[0], 0);
  stream.wait();
  EXPECT_EQ(out[0], 63);
}

TEST(Stream, TransfersLargerThanThePinnedBuffersArriveWhole) {
  simt::reset();
  std::vector<std::uint32_t> values(2'500'000);
  std::iota(values.begin(), values.end(), 0);
  Stream stream(0);
  EXPECT_TRUE(stream.download(stream.upload(values).get(), values.size()) == values);
}

TEST(Harness, LaunchesKeepHoppersLimits) {
  simt::reset();
  Stream stream(0);
  EXPECT_THROW(stream.launch(sync_half_a_warp, 1, 1025), DeviceFailure);
  EXPECT_THROW(stream.launch(sync_half_a_warp, dim3(1, 65536), 32), DeviceFailure);
  EXPECT_THROW(stream.launch<char[48 * 1024 + 1]>(sync_half_a_warp, 1, 32), DeviceFailure);
}

TEST(HarnessDeathTest, StrayAccessesAndSplitWarpsAbort) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  simt::reset();
  Stream stream(0);
  EXPECT_DEATH(exchanged(false, true, 1), "heap-buffer-overflow");
  const auto on_device = stream.zeros<int>(4);
  EXPECT_DEATH(*static_cast<volatile int*>(on_device.get()) = 1, "use-after-poison");
  EXPECT_DEATH((stream.launch(sync_half_a_warp, 1, 32), stream.wait()), "part of a warp");
}

}  // namespace
}  // namespace shapedex::kernels::cuda
