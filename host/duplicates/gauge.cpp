#include "host/duplicates/gauge.h"

#include <algorithm>
#include <cmath>

#include "host/align/frame.h"
#include "host/align/hull.h"

namespace shapedex::duplicates {
namespace {

// What turning a mesh does to its proportions, since a hull is measured in fixed directions.
constexpr double kTurningError = 0.003;

// In sizes.
double allowance(const Gauge& a, const Gauge& b, double tolerance) {
  return tolerance * std::max(a.diameter / a.size, b.diameter / b.size);
}

float widest_gap(std::span<const float> a, std::span<const float> b) {
  float gap = 0;
  for (std::size_t i = 0; i < a.size(); ++i) gap = std::max(gap, std::abs(a[i] - b[i]));
  return gap;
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

  const align::Frame frame = align::principal_frame(mesh);
  radius = frame.radius();
  const align::Vector centre = (frame.centre - align::Vector(mesh.origin.data())) / mesh.unit;
  double farthest = 0;
  for (const auto [x, y, z] : mesh.vertices)
    farthest = std::max(farthest, (align::Vector(x, y, z) - centre).squaredNorm());
  moments = {static_cast<float>(std::sqrt(frame.variances[1]) / radius),
             static_cast<float>(std::sqrt(frame.variances[2]) / radius),
             static_cast<float>(radius / mesh.unit / std::sqrt(farthest)),
             static_cast<float>(std::log(mesh.info.area / radius / radius) / 8)};
}

bool may_be_copies(const Gauge& a, const Gauge& b, const DuplicateRequest& request) {
  const double gap = widest_gap(a.proportions, b.proportions) - kTurningError;
  const double most = allowance(a, b, request.tolerance);
  return gap <= most / 2 || (gap <= most && may_be_same_size(a, b, request));
}

bool have_one_outline(const Gauge& a, const Gauge& b) {
  return widest_gap(a.proportions, b.proportions) <= kTurningError;
}

bool have_one_spread(const Gauge& a, const Gauge& b) {
  return widest_gap(a.moments, b.moments) <= 1e-3;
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

double unit_beside(const Gauge& bare, const Gauge& declared, const DuplicateRequest& request) {
  return unit_ratio(bare, declared, request) == 1 ? declared.metres_per_unit
                                                  : request.assumed_metres_per_unit;
}

bool may_be_same_size(const Gauge& a, const Gauge& b, const DuplicateRequest& request) {
  return std::abs(std::log(unit_ratio(a, b, request) * b.size / a.size)) <=
         2 * allowance(a, b, request.tolerance) + kTurningError;
}

}  // namespace shapedex::duplicates
