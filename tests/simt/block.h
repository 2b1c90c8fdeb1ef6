// One block's threads, as fibers that take turns. One block runs at a time.
#pragma once

#include <vector_types.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

// NOLINTBEGIN(readability-identifier-naming)
extern uint3 threadIdx;
extern uint3 blockIdx;
// NOLINTEND(readability-identifier-naming)

namespace simt {

inline constexpr unsigned kWarpSize = 32;

/// Each warp runs as far as it can before the next starts, so that a missing barrier shows. False
/// if threads are left waiting for each other.
bool run_block(unsigned threads, std::size_t shared_bytes, bool reverse_order,
               const std::function<void()>& thread);

/// Starts out as NaNs, and ends where the launch said.
void* shared_bytes();

void sync_block();
void sync_warp();
/// Every lane's value. It lasts until the warp's next exchange but one.
std::span<const std::uint64_t, kWarpSize> exchange(std::uint64_t value);

/// PTX's mma.m16n8k32 on signed bytes, with each lane's registers in the instruction's order.
void multiply_bytes(int (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2]);

}  // namespace simt
