// Compact codes on machines that only the emulator can stage.
#include <gtest/gtest.h>

#include <cmath>

#include "kernels/code/random.h"
#include "kernels/cpu/cpu.h"
#include "kernels/cuda/cuda.h"
#include "tests/simt/simt.h"

namespace shapedex::testing {
namespace {

namespace code = kernels::code;

struct CodeAnswers {
  std::vector<float> matrix;
  std::vector<std::vector<std::vector<kernels::Hit>>> hits;

  bool operator==(const CodeAnswers&) const = default;
};

CodeAnswers code_answers(kernels::Backend& backend, const code::RandomCodes& codes) {
  const std::size_t count = codes.models().size();
  const std::vector limits(count, INFINITY);
  const auto prepared = backend.codes().prepare(codes.metric(), codes.models());
  CodeAnswers answers{std::vector<float>(count * count), {}};
  prepared->distances(codes.models(), prepared->all(), answers.matrix.data(), count);
  for (const std::size_t k : {40, 300}) {
    answers.hits.push_back(prepared->nearest(codes.models(), prepared->all(), k, limits));
    code::AllNeighbors search(*prepared, k, limits);
    for (std::size_t step = 0; step < search.steps(); ++step) search.run(step);
    answers.hits.push_back(search.take());
  }
  return answers;
}

TEST(EmulatedMachine, AFullGpuMatchesCodesInSmallerPartsOrSaysThatTheyDoNotFit) {
  const code::RandomCodes codes({{}, 16}, 310, 1);
  simt::reset({.memory_bytes = 80'000});
  const auto gpu = kernels::cuda::make_backend();
  EXPECT_TRUE(code_answers(*gpu, codes) == code_answers(*kernels::cpu::make_backend(), codes));
  EXPECT_GT(simt::usage().failed_allocations, 10);

  const std::size_t bytes = gpu->codes().prepared_bytes(codes.metric(), 310);
  simt::reset({.memory_bytes = bytes});
  EXPECT_THROW(gpu->codes().prepare(codes.metric(), codes.models()), kernels::OutOfDeviceMemory);
  simt::reset();
  const auto prepared = gpu->codes().prepare(codes.metric(), codes.models());
  simt::reset({.memory_bytes = bytes + 6000});
  EXPECT_THROW(static_cast<void>(prepared->nearest(codes.models(), prepared->all(), 40,
                                                   std::vector(310, INFINITY))),
               kernels::OutOfDeviceMemory);
  EXPECT_EQ(simt::usage().live_bytes, bytes);
}

TEST(EmulatedMachine, PreparedCodesServeEveryGpuAndLeaveNothingBehind) {
  const code::RandomCodes codes({{2, 3}, 16}, 40, 2);
  simt::reset({.devices = 3});
  EXPECT_TRUE(code_answers(*kernels::cuda::make_backend(), codes) ==
              code_answers(*kernels::cpu::make_backend(), codes));
  for (const std::uint64_t launches : simt::usage().launches) EXPECT_GT(launches, 3);
  EXPECT_EQ(simt::usage().live_bytes, 0);
}

TEST(EmulatedMachine, AGpuThatFailsOnCodesIsAnErrorAndLeavesNothingBehind) {
  const code::RandomCodes codes({{}, 16}, 40, 3);
  for (const std::uint64_t launches : {0, 2, 5, 9}) {
    simt::reset({.launches_until_failure = launches});
    EXPECT_THROW(code_answers(*kernels::cuda::make_backend(), codes), kernels::DeviceFailure);
    EXPECT_EQ(simt::usage().live_bytes, 0);
  }
  simt::reset();
}

}  // namespace
}  // namespace shapedex::testing
