// A basis as a recipe keeps it: one byte for each axis and orbit of bins.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/code/code.h"

namespace shapedex::kernels::code {

/// Orthonormal coordinates for the axes of each kind. The 16 transforms that keep the first axis in
/// place change only the signs of such an axis, so it has one coordinate for each of their orbits.
/// Without transforms there is one kind, and a coordinate for each bin.
class Folding {
 public:
  explicit Folding(const Symmetry& symmetry);

  [[nodiscard]] std::size_t kinds() const { return weights_.size(); }
  [[nodiscard]] std::size_t orbits() const { return orbits_; }

  [[nodiscard]] std::vector<double> fold(std::size_t kind, std::span<const double> bins) const;
  [[nodiscard]] std::vector<double> unfold(std::size_t kind, std::span<const double> orbits) const;

 private:
  std::size_t orbits_ = 0;
  std::vector<std::uint32_t> orbit_of_;
  /// [kind][bin]. It is 0 on a mirror plane that the kind is odd about.
  std::vector<std::vector<double>> weights_;
};

struct FoldedAxis {
  std::size_t kind = 0;
  std::vector<double> weights;  ///< [orbit]
};

/// Little-endian: `least_length` and each orbit's mean as float32; then for each axis, in order of
/// kind, the kind as a byte, a float32 step, and each orbit's weight as a signed byte of steps.
using PackedBasis = std::vector<std::uint8_t>;

/// `mean` is folded as kind 0.
PackedBasis pack(std::span<const double> mean, std::vector<FoldedAxis> axes, float least_length);

/// `symmetry` is the grid's, with all its transforms. Leaves the length for `set_lengths`. Throws
/// std::invalid_argument if the bytes are not a basis for such a grid.
Basis unpack(const Symmetry& symmetry, std::span<const std::uint8_t> bytes);

/// Makes each channel's squared length proportional to its weight, which is above 0, and all as
/// long as the limits of a code allow. Returns the `Metric::scale` with which a channel adds its
/// weight times one minus the cosine to a squared distance.
float set_lengths(std::span<Basis> channels, std::span<const double> weights);

}  // namespace shapedex::kernels::code
