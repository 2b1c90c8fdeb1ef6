// Sets of functions on a channel's targets that a rotation only mixes among themselves, so that the
// length of a density's coefficients in each set does not depend on the pose.
#pragma once

#include <cstddef>
#include <vector>

#include "kernels/grid.h"

namespace shapedex {

/// By default, the one function on one point.
struct Harmonics {
  std::size_t points = 1;
  std::vector<std::size_t> set_sizes{1};
  /// [function][point]: what gives each coefficient. They are scaled so that a smooth function and
  /// its coefficients have about the same length.
  std::vector<float> analysis{1};
};

/// One set to a degree of spherical harmonics, after Kazhdan, Funkhouser and Rusinkiewicz 2003.
Harmonics spherical_harmonics(const kernels::Axis& directions);

/// Low moments of a position p and, unless it is null, a direction n, which runs fastest. A set is
/// the solid harmonics of p of one degree, times the spherical ones of n of one degree, times
/// powers of p.p and p.n.
Harmonics harmonic_moments(const kernels::Axis& positions, const kernels::Axis* directions);

}  // namespace shapedex
