// The units of two meshes, either of which may declare none. `assumed` is in metres.
#pragma once

#include <cmath>

#include "shapedex/error.h"
#include "shapedex/mesh.h"

namespace shapedex::duplicates {

inline void require_unit(double assumed) {
  if (!(assumed > 0 && std::isfinite(assumed)))
    throw UsageError("the assumed unit must be a positive length");
}

inline bool is_same_unit(double a, double b) { return std::abs(a / b - 1) < 1e-6; }

/// The factor from b's unit to a's. If only one file declares a unit, the other is taken to be in
/// that unit or in the assumed one, whichever brings their areas nearer.
inline double unit_ratio(const MeshInfo& a, const MeshInfo& b, double assumed) {
  const auto unit = [&](const MeshInfo& mesh) {
    return mesh.metres_per_unit > 0 ? mesh.metres_per_unit : assumed;
  };
  const double ratio = unit(b) / unit(a);
  if (ratio == 1 || (a.metres_per_unit > 0 && b.metres_per_unit > 0)) return ratio;
  const double wanted = std::sqrt(a.area / b.area);
  return std::abs(std::log(wanted / ratio)) < std::abs(std::log(wanted)) ? ratio : 1;
}

/// The unit, in metres, that `unit_ratio` takes `a` to be in.
inline double inferred_unit(const MeshInfo& a, const MeshInfo& b, double assumed) {
  if (a.metres_per_unit > 0) return a.metres_per_unit;
  return b.metres_per_unit > 0 && unit_ratio(a, b, assumed) == 1 ? b.metres_per_unit : assumed;
}

}  // namespace shapedex::duplicates
