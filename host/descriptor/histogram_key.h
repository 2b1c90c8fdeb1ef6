#pragma once

#include <cstddef>
#include <vector>

#include "host/descriptor/histogram.h"
#include "kernels/grid.h"

namespace shapedex {

/// Sets of functions on a channel's targets that a rotation only mixes among themselves, so that
/// the length of a density's coefficients in each set does not depend on the pose. By default, the
/// one function on one point.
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

/// A histogram, pooled into [cell][point]: cells of its scalars, and the targets of its vectors.
/// Each cell gives the lengths of its harmonics, which no rotation changes.
class HistogramKey final : public KeyPart {
 public:
  /// For bins that have no neighbours: each is a cell.
  explicit HistogramKey(const Histogram& histogram);
  HistogramKey(const Histogram& histogram, const kernels::Grid& grid);

  [[nodiscard]] std::size_t size() const override { return cells_ * harmonics_.set_sizes.size(); }
  /// Its length is about its weight. The rest is room for sets that overlap.
  [[nodiscard]] double reach() const override { return 2 * weight_; }
  void write(const ModelList& models, std::size_t model, std::span<float> out) const override;

 private:
  void add_pose(const std::uint16_t* bins, std::span<float> out) const;

  const Histogram* histogram_;
  float weight_;
  std::size_t cells_;
  std::vector<std::uint16_t> pool_of_bin_;
  Harmonics harmonics_;
};

}  // namespace shapedex
