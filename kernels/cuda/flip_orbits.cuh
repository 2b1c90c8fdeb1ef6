// The bins of a channel, grouped so that the 48 transforms move them in a way that a kernel can
// know when it is compiled.
//
// A transform is a flip of some axes, and then one of six relabellings of them. The eight flips of
// a base bin are its orbit. A flip only reorders each orbit, by XOR on the places in it, and bases
// are chosen so that a relabelling takes a base to a base.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/portable.h"
#include "kernels/symmetry.h"

namespace shapedex::kernels::cuda {

inline constexpr unsigned kFlips = 8;  ///< Bit i negates axis i.
/// The first three relabellings cycle the axes, and the others swap two.
inline constexpr unsigned kCycles = 3;
inline constexpr unsigned kRelabellings = 2 * kCycles;
inline constexpr unsigned kQuadOrbits = 4;  ///< They share words, a byte each.

SHAPEDEX_FORMULA constexpr unsigned relabelled_axis(unsigned relabelling, unsigned axis) {
  return (relabelling + (relabelling < kCycles ? axis : 3 - axis)) % 3;
}

/// The flip that does before a relabelling what `flip` does after it.
SHAPEDEX_FORMULA constexpr unsigned flip_before(unsigned relabelling, unsigned flip) {
  return (flip >> relabelled_axis(relabelling, 0) & 1) |
         (flip >> relabelled_axis(relabelling, 1) & 1) << 1 |
         (flip >> relabelled_axis(relabelling, 2) & 1) << 2;
}

/// Orbits come in runs of whole quads: for each swap, those whose base lies on its mirror plane,
/// and then the rest. The bin after the last pads them, and holds zero.
struct FlipOrbits {
  /// Marks a bin that its orbit has listed already, since a flip leaves it in place.
  static constexpr std::uint16_t kRepeat = 0x8000;

  std::array<unsigned, kCycles + 1> quads{};  ///< In each run.
  std::vector<std::uint16_t> bins;            ///< [orbit][flip]
  std::vector<std::uint32_t> sources;  ///< [orbit][relabelling]: the orbit that it takes there.
  /// [quad][relabelling][flip][orbit of the quad]: where the base goes. On a mirror plane the swaps
  /// only repeat the cycles, and are left out.
  std::vector<std::uint16_t> images;

  [[nodiscard]] unsigned size() const { return bins.size() / kFlips; }

  /// Nothing unless the symmetry has all 48 transforms.
  static std::optional<FlipOrbits> of(const Symmetry& symmetry);
};

}  // namespace shapedex::kernels::cuda
