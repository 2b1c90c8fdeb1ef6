// A few numbers for each mesh, which rule out most pairs before either file is read again.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "host/mesh/prepare.h"
#include "shapedex/duplicates.h"

namespace shapedex::duplicates {

struct Gauge {
  static constexpr std::size_t kLengths = 7;
  static constexpr std::size_t kMoments = 4;

  Gauge() = default;
  explicit Gauge(const PreparedMesh& mesh);

  /// Lengths of the convex hull over `size`, each scaled so that copies differ by about their
  /// deviation at most.
  std::array<float, kLengths> proportions{};
  /// Of the surface, without its size. Tessellation and turning change them only by rounding, so
  /// they pick an exact copy from among parts that have one outline.
  std::array<float, kMoments> moments{};
  double radius = 0;  ///< The root mean square over the area, in the file's unit.
  double size = 0;    ///< The mean width, in the file's unit.
  double diameter = 0;
  double metres_per_unit = 0;  ///< 0 if the file does not say.
  std::uint64_t faces = 0;     ///< Those with area.
};

/// Whether the two could be copies, at any scale and of either hand. Of two sizes, only copies
/// within half of the tolerance are sure to pass, because far more pairs have merely a shape in
/// common.
bool may_be_copies(const Gauge& a, const Gauge& b, const DuplicateRequest& request);

/// Whether their hulls are as alike as those of a mesh and itself turned.
bool have_one_outline(const Gauge& a, const Gauge& b);

/// Whether their principal frames would match, if they are copies.
bool have_one_spread(const Gauge& a, const Gauge& b);

/// The scale that takes b's numbers to a's if they are of one size. Beside a file with a unit, one
/// without is in either that unit or the assumed one, whichever brings the sizes nearer.
double unit_ratio(const Gauge& a, const Gauge& b, const DuplicateRequest& request);

inline bool is_one_unit(double a, double b) { return std::abs(a / b - 1) < 1e-6; }

/// The unit, in metres, that `unit_ratio` takes a file without one to be in.
double unit_beside(const Gauge& bare, const Gauge& declared, const DuplicateRequest& request);

bool may_be_same_size(const Gauge& a, const Gauge& b, const DuplicateRequest& request);

/// Whether their sizes alone keep them out of one group.
inline bool keeps_apart_by_size(const Gauge& a, const Gauge& b, const DuplicateRequest& request) {
  return !request.allow_scaled && !may_be_same_size(a, b, request);
}

}  // namespace shapedex::duplicates
