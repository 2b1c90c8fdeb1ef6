// Compact codes: densities projected on a few axes and rounded to bytes, on which the 48 transforms
// still act by moving and negating values.
//
// The values that a transform changes come in triples, one value for each axis. A transform orders
// a triple as it orders a vector, and changes its signs by a rule that depends on the triple's
// kind. The eight kinds hold all ten irreducible actions of the group.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/fixed_point.h"
#include "kernels/octahedron.h"
#include "kernels/symmetry.h"

namespace shapedex::kernels::code {

/// A kind is a sum of these. Each multiplies value i of a transformed triple by a sign.
enum KindBit : std::size_t {
  kOwnFlip = 1,   ///< That of axis i, as for a vector.
  kAllFlips = 2,  ///< The product of those of the three axes.
  kOrder = 4      ///< -1 if the transform exchanges just two axes.
};
inline constexpr std::size_t kKinds = 8;

/// Value i of a transformed triple is this times value `transform.axis[i]`.
int sign_of(std::size_t kind, const Transform& transform, std::size_t i);

inline constexpr std::size_t kMaxTriples = 1024;
inline constexpr std::size_t kMaxInvariants = 4096;
/// Of all the triples of one pose, so that their dot products fit 16 bits.
inline constexpr double kMaxTurningLength = 181;
/// Of a whole code in one pose, so that unequal squares give unequal float32 distances.
inline constexpr double kMaxLength = 512;

/// The most that rounding adds to the length of so many values. The limits above include it.
double rounding_allowance(std::size_t values);

/// Where a value of a transformed code comes from.
struct Move {
  std::uint32_t from;
  std::int32_t sign;
};

/// A code is its triples as [pose][axis][triple], in order of kind, and then its invariant values.
struct Sizes {
  std::array<std::size_t, kKinds> triples{};  ///< Of each kind.
  std::size_t invariants = 0;
  std::size_t poses = kVisiblePoses;  ///< Of the triples: 1 or 2.

  /// How many triples come before those of a kind.
  [[nodiscard]] std::size_t first_triple(std::size_t kind) const;
  [[nodiscard]] std::size_t all_triples() const { return first_triple(kKinds); }
  [[nodiscard]] std::size_t turning_values() const { return poses * 3 * all_triples(); }
  [[nodiscard]] std::size_t values() const { return turning_values() + invariants; }
  /// With up to 15 more, which let each axis and the invariant values be read 16 at a time.
  [[nodiscard]] std::size_t record_bytes() const;
  /// One for each value.
  [[nodiscard]] std::vector<Move> moves(const Transform& transform) const;

  bool operator==(const Sizes&) const = default;
};

/// How the codes of several channels make one record, which is itself a code.
class Layout {
 public:
  /// Throws std::invalid_argument beyond the limits, or if channels with triples differ in poses.
  explicit Layout(std::span<const Sizes> channels);

  [[nodiscard]] const Sizes& sizes() const { return sizes_; }
  /// Where each value of a channel's code lies in the record.
  [[nodiscard]] std::span<const std::uint32_t> places(std::size_t channel) const {
    return places_[channel];
  }
  /// From one code for each channel.
  [[nodiscard]] std::vector<std::int8_t> record(
      std::span<const std::vector<std::int8_t>> codes) const;
  /// For each value of a record, whether it belongs to one of these channels.
  [[nodiscard]] std::vector<bool> values_of(std::span<const std::size_t> channels) const;

 private:
  Sizes sizes_;
  std::vector<std::vector<std::uint32_t>> places_;
};

/// What is fitted for one channel. In each pose, the square roots of the Gaussian sums are scaled
/// to length 1 and `mean` is taken off. The dot products with `axes` are scaled by `length /
/// max(their length, least_length)`, rounded, and clamped to 127 either way. A pose whose sums
/// total less than kLeastMass gets zeros.
struct Basis {
  /// Triples for a grid that transforms change, or else invariant values.
  Sizes sizes;
  std::vector<float> mean;  ///< [bin]
  /// [triple or invariant value][bin]. A triple's axis gives its first value, and gives value i
  /// once the density is transformed by `cycle(i)`.
  std::vector<float> axes;
  float length = 0;
  float least_length = 0;
};

/// The place in `transforms()` of the rotation that brings axis i to the front, with no flips.
std::size_t cycle(std::size_t i);

/// A basis, ready for any back end. The 16 transforms that keep the first axis in place change only
/// the sign of a triple's axis. So bins are first added up, with signs, within each orbit of those
/// transforms, and the matrix has about a sixteenth of the columns.
class Projection {
 public:
  static constexpr std::size_t kOrbit = 16;

  /// `symmetry` is the grid's, with all its transforms. Keeps only the part of the mean, and of
  /// each axis, that has the symmetry asked of it. Throws std::invalid_argument if sizes differ.
  Projection(const Symmetry& symmetry, Basis basis);

  [[nodiscard]] const Basis& basis() const { return basis_; }
  [[nodiscard]] std::size_t bins() const { return basis_.mean.size(); }
  [[nodiscard]] bool has_triples() const { return !orbits_.empty(); }
  [[nodiscard]] std::size_t poses() const { return has_triples() ? basis_.sizes.poses : 1; }
  [[nodiscard]] std::size_t pose_values() const { return basis_.sizes.values() / poses(); }

  /// Orbits, or bins if there are no triples, padded to a multiple of 16.
  [[nodiscard]] std::size_t columns() const { return columns_; }
  /// [triple or invariant value][column], with zeros as padding.
  [[nodiscard]] std::span<const float> matrix() const { return matrix_; }
  /// Bins, as [axis][member][column]. For a kind, member m counts negatively if `kind & m / 2` has
  /// an odd number of bits.
  [[nodiscard]] std::span<const std::uint16_t> orbits() const { return orbits_; }

 private:
  void fold(const Symmetry& symmetry);

  Basis basis_;
  std::size_t columns_ = 0;
  std::vector<float> matrix_;
  std::vector<std::uint16_t> orbits_;
};

}  // namespace shapedex::kernels::code
