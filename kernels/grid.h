// The target set of a density: a Cartesian product of one axis per feature (Akgül et al. 2009,
// section 3.3).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kernels/octahedron.h"
#include "kernels/sources.h"

namespace shapedex::kernels {

namespace code {
class Projection;
}

/// The targets of one feature, with its bandwidths.
struct Axis {
  Column column = kR;  ///< The feature's first component.
  int components = 1;  ///< 1 for a scalar, 3 for a direction or a position.
  std::vector<std::array<float, 3>> targets;
  std::array<double, 3> bandwidth{};

  /// Midpoints of `bins` equal cells.
  static Axis scalar(Column column, std::size_t bins, double low, double high, double bandwidth);
  static Axis direction(Column column, const std::vector<Direction>& directions,
                        const std::array<double, 3>& bandwidth);
  /// Midpoints of the `bins`^3 equal cells of a cube about the origin, with z running fastest.
  static Axis position(Column column, std::size_t bins, double half_side,
                       const std::array<double, 3>& bandwidth);
};

/// A one-dimensional Gaussian of one source column s: `2^-(s * scale + shift)^2`.
struct Knot {
  Column column;
  float scale;
  float shift;
};

/// Some of a grid's axes, multiplied out. Each entry is a product of `terms` knots, and term t of
/// every entry has the same column and scale.
struct Factor {
  std::size_t terms = 0;
  std::vector<std::uint32_t> knots;       ///< [entry][term], into `Grid::knots()`.
  std::vector<std::uint32_t> offsets{0};  ///< What each entry adds to the bin number.

  [[nodiscard]] std::size_t size() const { return offsets.size(); }
};

inline constexpr std::size_t kMaxComponents = 10;

/// Bins are numbered with the last axis running fastest. With diagonal bandwidths the Gaussian sum
/// factors exactly: f[row, column] = sum over k of w_k * rows(row, k) * columns(column, k).
class Grid {
 public:
  /// No feature may occur twice, and there are at most kMaxComponents in all.
  explicit Grid(std::vector<Axis> axes, Origin origin = Origin::kTriangles);

  [[nodiscard]] Origin origin() const { return origin_; }
  /// A density of the outline's direction is a density over the outline alone.
  [[nodiscard]] Column weight() const;
  /// In how many poses a mesh is described. Scalars are the same in all.
  [[nodiscard]] std::size_t poses() const;

  /// In one pose.
  [[nodiscard]] std::size_t bins() const { return rows_.size() * columns_.size(); }
  [[nodiscard]] std::span<const Axis> axes() const { return axes_; }
  /// How far apart, in bins, neighbouring targets of an axis lie.
  [[nodiscard]] std::size_t stride(std::size_t axis) const;

  /// Those of one column lie together.
  [[nodiscard]] std::span<const Knot> knots() const { return knots_; }
  [[nodiscard]] const Factor& rows() const { return rows_; }
  [[nodiscard]] const Factor& columns() const { return columns_; }

  /// With one, `Backend::describe` gives a code in place of the sums: see code/code.h.
  [[nodiscard]] const code::Projection* projection() const { return projection_.get(); }
  void set_projection(std::shared_ptr<const code::Projection> projection) {
    projection_ = std::move(projection);
  }

  /// Whether a back end may leave out terms that together are about 1e-5 of all sums. The
  /// smallest sums then lose their precision, which shows if their roots are taken.
  [[nodiscard]] bool may_truncate() const { return may_truncate_; }
  void allow_truncation() { may_truncate_ = true; }

 private:
  void multiply(Factor& factor, std::size_t axis);

  std::vector<Axis> axes_;
  Origin origin_;
  std::vector<Knot> knots_;
  Factor rows_;
  Factor columns_;
  std::shared_ptr<const code::Projection> projection_;
  bool may_truncate_ = false;
};

bool any_from(Origin origin, std::span<const Grid> grids);

}  // namespace shapedex::kernels
