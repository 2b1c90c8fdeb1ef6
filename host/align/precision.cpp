#include "host/align/precision.h"

#include <algorithm>
#include <numbers>

namespace shapedex::align {

Precision::Precision(const PreparedMesh& mesh, const Frame& frame) {
  // Unlike the diameter, this is not blown up by a distant speck or by slenderness.
  const double root_area = std::sqrt(mesh.info.area) / mesh.unit;
  const double thickness = 2 * std::sqrt(frame.variances[2]) / mesh.unit;
  const double metres_per_unit = mesh.info.metres_per_unit > 0 ? mesh.info.metres_per_unit : 0.001;
  storage = 3e-7;
  digits = std::numbers::sqrt3 * std::min<double>(mesh.rounding, 2e-4 * root_area);
  // Enough for six digits on a print bed, 16 bits, or a CAD program's own tolerance. Never so much
  // as to hide a change to a sheet's thickness, or one of a fiftieth of a millimetre.
  earlier_saves = std::min({1e-4 * std::min(root_area, 2.0), std::max(2e-3 * thickness, 1e-5),
                            4e-6 / (metres_per_unit * mesh.unit)});
  resolves_surface = storage < 1e-3 * root_area;
}

}  // namespace shapedex::align
