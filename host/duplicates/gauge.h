// A few numbers for each mesh, which rule out most pairs before either file is read again.
#pragma once

#include <array>
#include <cstdint>

#include "host/mesh/prepare.h"
#include "shapedex/duplicates.h"

namespace shapedex::duplicates {

struct Gauge {
  static constexpr std::size_t kLengths = 7;

  Gauge() = default;
  explicit Gauge(const PreparedMesh& mesh);

  /// Lengths of the convex hull over `size`, each scaled so that copies differ by about their
  /// deviation at most.
  std::array<float, kLengths> proportions{};
  double size = 0;  ///< The mean width, in the file's unit.
  double diameter = 0;
  double metres_per_unit = 0;  ///< 0 if the file does not say.
  std::uint64_t faces = 0;     ///< Those with area.
};

/// Whether the two could be copies, at any scale and of either hand.
bool may_be_copies(const Gauge& a, const Gauge& b, double tolerance);

/// The scale that takes b's numbers to a's if they are of one size. Beside a file with a unit, one
/// without is in either that unit or the assumed one, whichever brings the sizes nearer.
double unit_ratio(const Gauge& a, const Gauge& b, const DuplicateRequest& request);

bool may_be_same_size(const Gauge& a, const Gauge& b, const DuplicateRequest& request);

}  // namespace shapedex::duplicates
