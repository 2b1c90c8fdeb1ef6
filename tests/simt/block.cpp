#include "tests/simt/block.h"

#include <sanitizer/common_interface_defs.h>

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <boost/context/fixedsize_stack.hpp>
#include <cstring>
#include <deque>
#include <vector>

uint3 threadIdx;  // NOLINT(readability-identifier-naming)
uint3 blockIdx;   // NOLINT(readability-identifier-naming)

namespace simt {
namespace {

namespace context = boost::context;

enum class State { kReady, kAtWarpBarrier, kAtBlockBarrier, kDone };

// Lives for the whole process and runs one thread after another. AddressSanitizer has to be told of
// each change of stack.
class Fiber {
 public:
  Fiber() {
    context::fixedsize_stack allocator(std::size_t{128} << 10);
    stack_ = allocator.allocate();
    other_side_ =
        context::fiber(std::allocator_arg, context::preallocated(stack_.sp, stack_.size, stack_),
                       allocator, [this](context::fiber&& scheduler) -> context::fiber {
                         __sanitizer_finish_switch_fiber(nullptr, &caller_stack_, &caller_size_);
                         other_side_ = std::move(scheduler);
                         for (;;) {
                           (*work)();
                           pause(State::kDone);
                         }
                       });
  }

  void resume() {
    void* fake_stack = nullptr;
    __sanitizer_start_switch_fiber(&fake_stack, static_cast<char*>(stack_.sp) - stack_.size,
                                   stack_.size);
    other_side_ = std::move(other_side_).resume();
    __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
  }

  void pause(State reason) {
    state = reason;
    void* fake_stack = nullptr;
    __sanitizer_start_switch_fiber(&fake_stack, caller_stack_, caller_size_);
    other_side_ = std::move(other_side_).resume();
    __sanitizer_finish_switch_fiber(fake_stack, &caller_stack_, &caller_size_);
  }

  const std::function<void()>* work = nullptr;
  State state = State::kDone;
  unsigned exchanges = 0;

 private:
  context::stack_context stack_;
  context::fiber other_side_;
  const void* caller_stack_ = nullptr;
  std::size_t caller_size_ = 0;
};

struct MatrixOperands {
  std::int8_t a[16][32], b[8][32];  // By row, and by column.
};

struct Block {
  std::deque<Fiber> fibers;
  std::vector<unsigned char> shared;
  std::array<std::array<std::uint64_t, kWarpSize>, 2> exchanged{};  // Of the running warp.
  std::array<MatrixOperands, 2> operands{};
};

Block& block() {
  static auto* const never_unwound = new Block;
  return *never_unwound;
}

// Until each lane is done or at a block barrier. False if only some reach a warp barrier.
bool run_warp(unsigned first, unsigned lanes, bool reverse_order) {
  const auto begin = block().fibers.begin() + first;
  const auto count = [&](State state) {
    return std::count_if(begin, begin + lanes,
                         [&](const Fiber& fiber) { return fiber.state == state; });
  };
  do {
    for (unsigned i = 0; i < lanes; ++i) {
      threadIdx = {first + (reverse_order ? lanes - 1 - i : i), 0, 0};
      Fiber& fiber = block().fibers[threadIdx.x];
      if (fiber.state != State::kDone) fiber.resume();
    }
  } while (count(State::kAtWarpBarrier) == kWarpSize);
  return count(State::kAtWarpBarrier) == 0;
}

}  // namespace

bool run_block(unsigned threads, std::size_t shared_bytes, bool reverse_order,
               const std::function<void()>& thread) {
  auto& fibers = block().fibers;
  if (fibers.size() < threads) fibers.resize(threads);
  block().shared = std::vector<unsigned char>(shared_bytes, 0xFF);
  for (unsigned i = 0; i < threads; ++i) {
    fibers[i].work = &thread;
    fibers[i].state = State::kReady;
    fibers[i].exchanges = 0;
  }
  const unsigned warps = (threads + kWarpSize - 1) / kWarpSize;
  while (std::any_of(fibers.begin(), fibers.begin() + threads,
                     [](const Fiber& fiber) { return fiber.state != State::kDone; })) {
    for (unsigned i = 0; i < warps; ++i) {
      const unsigned first = kWarpSize * (reverse_order ? warps - 1 - i : i);
      if (!run_warp(first, std::min(kWarpSize, threads - first), reverse_order)) return false;
    }
  }
  return true;
}

void* shared_bytes() { return block().shared.data(); }

void sync_block() { block().fibers[threadIdx.x].pause(State::kAtBlockBarrier); }

void sync_warp() { block().fibers[threadIdx.x].pause(State::kAtWarpBarrier); }

std::span<const std::uint64_t, kWarpSize> exchange(std::uint64_t value) {
  auto& values = block().exchanged[block().fibers[threadIdx.x].exchanges++ % 2];
  values[threadIdx.x % kWarpSize] = value;
  sync_warp();
  return values;
}

// It touches only the harness's own memory, and checking that would triple the time of a test.
__attribute__((no_sanitize("address", "undefined"))) void multiply_bytes(int (&c)[4],
                                                                         const unsigned (&a)[4],
                                                                         const unsigned (&b)[2]) {
  MatrixOperands& operands = block().operands[block().fibers[threadIdx.x].exchanges++ % 2];
  const unsigned group = threadIdx.x % kWarpSize / 4;
  const unsigned member = threadIdx.x % 4;
  for (unsigned i = 0; i < 4; ++i)
    std::memcpy(&operands.a[group + i % 2 * 8][i / 2 * 16 + member * 4], &a[i], 4);
  for (unsigned i = 0; i < 2; ++i) std::memcpy(&operands.b[group][i * 16 + member * 4], &b[i], 4);
  sync_warp();
  for (unsigned i = 0; i < 4; ++i) {
    int sum = 0;
    for (unsigned k = 0; k < 32; ++k)
      sum += operands.a[group + i / 2 * 8][k] * operands.b[2 * member + i % 2][k];
    c[i] += sum;
  }
}

}  // namespace simt
