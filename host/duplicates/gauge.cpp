#include "host/duplicates/gauge.h"

#include <algorithm>
#include <cmath>

#include "host/align/hull.h"

namespace shapedex::duplicates {
namespace {

// What turning a mesh does to its proportions, since a hull is measured in fixed directions.
constexpr double kTurningError = 0.003;

// In sizes.
double allowance(const Gauge& a, const Gauge& b, double tolerance) {
  return tolerance * std::max(a.diameter / a.size, b.diameter / b.size);
}

}  // namespace

Gauge::Gauge(const PreparedMesh& mesh)
    : metres_per_unit(mesh.info.metres_per_unit), faces(mesh.faces.size()) {
  const align::Hull hull(mesh);
  size = hull.mean_width;
  diameter = hull.diameter;
  const std::array<double, kLengths> lengths{
      hull.widths[0] / 1.5, hull.widths[2] / 2, hull.angularity / 0.7, hull.lopsidedness / 0.5,
      hull.diameter / 3,    hull.nearest / 1.5, hull.farthest / 2};
  for (std::size_t i = 0; i < kLengths; ++i) proportions[i] = static_cast<float>(lengths[i] / size);
}

bool may_be_copies(const Gauge& a, const Gauge& b, double tolerance) {
  const double most = allowance(a, b, tolerance) + kTurningError;
  return std::ranges::equal(a.proportions, b.proportions,
                            [most](float p, float q) { return std::abs(p - q) <= most; });
}

double unit_ratio(const Gauge& a, const Gauge& b, const DuplicateRequest& request) {
  const auto unit = [&](const Gauge& gauge) {
    return gauge.metres_per_unit > 0 ? gauge.metres_per_unit : request.assumed_metres_per_unit;
  };
  const double ratio = unit(b) / unit(a);
  if (a.metres_per_unit > 0 && b.metres_per_unit > 0) return ratio;
  const double wanted = a.size / b.size;
  return std::abs(std::log(wanted / ratio)) < std::abs(std::log(wanted)) ? ratio : 1;
}

bool may_be_same_size(const Gauge& a, const Gauge& b, const DuplicateRequest& request) {
  return std::abs(std::log(unit_ratio(a, b, request) * b.size / a.size)) <=
         2 * allowance(a, b, request.tolerance) + kTurningError;
}

}  // namespace shapedex::duplicates
