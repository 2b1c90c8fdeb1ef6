// Inv-L1 under all 48 transforms, on bytes: see byte_match.cu.
#pragma once

#include <cstdint>

#include "kernels/cuda/flip_orbits.cuh"
#include "kernels/cuda/stream.cuh"

namespace shapedex::kernels::cuda {

/// A block's warps take rows by turns, and share its 64 columns through the first-level cache.
struct ByteTiling {
  static constexpr unsigned kMostWarps = 12;  ///< Leaves a thread 168 registers.

  unsigned warps;
  unsigned warp_rows;

  bool operator==(const ByteTiling&) const = default;
};

inline constexpr ByteTiling kChosenByteTiling{12, 4};

/// One channel of a comparison, on the device and in layers.
class LayeredChannel {
 public:
  LayeredChannel(Stream& stream, const MatchChannel& channel, const FlipOrbits& orbits);

  /// `matrix` is [row][column].
  void add_to(Stream& stream, float* matrix, ByteTiling tiling = kChosenByteTiling) const;

 private:
  struct List {
    DeviceArray<uint4> bytes;
    DeviceArray<uint4> excesses;
    DeviceArray<std::int32_t> constants;
  };

  MatchChannel channel_;
  std::array<unsigned, kCycles + 1> quads_;
  unsigned orbits_;
  unsigned row_words_;
  DeviceArray<std::uint32_t> sources_;
  List rows_;
  List columns_;
};

}  // namespace shapedex::kernels::cuda
