#include "host/duplicates/signature.h"

#include <algorithm>
#include <cmath>

#include "host/align/frame.h"
#include "host/align/hull.h"

namespace shapedex::duplicates {
namespace {

// What turning a mesh does to its proportions, since a hull is measured in fixed directions.
constexpr double kRotationError = 0.003;

// A circle of twelve sides is 1.7% of its diameter off.
constexpr double kMostFaceting = 0.02;

// The tolerance, as a share of the mean width.
double allowance(const Signature& a, const Signature& b, const DuplicateRequest& request) {
  double share = Limits(a, b, request).tolerance;
  if (request.tolerance_mm) share = std::max(share, Limits(b, a, request).tolerance);
  return share * std::max(a.diameter / a.size, b.diameter / b.size);
}

float widest_gap(std::span<const float> a, std::span<const float> b) {
  float gap = 0;
  for (std::size_t i = 0; i < a.size(); ++i) gap = std::max(gap, std::abs(a[i] - b[i]));
  return gap;
}

// In multiples of what meshing and rounding could do.
float crease_gap(const Signature& a, const Signature& b) {
  constexpr float kRoundingError = 5e-5F;
  const float error = a.ridges.crease_error + b.ridges.crease_error + kRoundingError;
  return widest_gap(a.ridges.creases, b.ridges.creases) /
         (error * std::max(1.0F, std::ranges::max(a.ridges.creases) / 2));
}

}  // namespace

Signature::Signature(const PreparedMesh& mesh) : info(mesh.info), faces(mesh.faces.size()) {
  const align::Hull hull(mesh);
  align::Vector::Map(hull_centre.data()) = hull.centre;
  Eigen::Matrix3f::Map(hull_axes.data()) = hull.axes.cast<float>();
  Eigen::Vector3f::Map(hull_widths.data()) = hull.widths.cast<float>();
  size = hull.mean_width;
  diameter = hull.diameter;
  const std::array<double, kLengths> lengths{
      hull.widths[0] / 1.5, hull.widths[2] / 2, hull.angularity / 0.7, hull.asymmetry / 0.5,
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
  ridges = RidgeSummary(mesh, frame);
}

Limits::Limits(const Signature& a, const Signature& b, const DuplicateRequest& request)
    : tolerance(request.tolerance) {
  if (request.tolerance_mm) {
    tolerance =
        std::min(0.1, *request.tolerance_mm / (1000 * inferred_unit(a, b, request) * a.diameter));
  }
  const bool is_tight = request.tolerance_mm || tolerance < DuplicateRequest::kUsualTolerance;
  of_copy = is_tight ? tolerance : std::max(tolerance, kMostFaceting);
  // Most look-alikes are coarse too, and a wider search among them would only cost time.
  const auto [fewer, more] = std::minmax(a.faces, b.faces);
  const bool may_be_remeshed =
      2 * more > 3 * fewer || (a.ridges.has_creases() && have_like_creases(a, b));
  const double faceting =
      3 * std::max(a.ridges.chord_height / a.diameter, b.ridges.chord_height / b.diameter);
  of_search = std::max(tolerance, may_be_remeshed ? std::min(of_copy, faceting) : 0);
}

bool may_be_copies(const Signature& a, const Signature& b, const DuplicateRequest& request) {
  const double gap = widest_gap(a.proportions, b.proportions) - kRotationError;
  const double most = allowance(a, b, request);
  return gap <= most / 2 || (gap <= most && may_be_same_size(a, b, request));
}

bool have_same_hull(const Signature& a, const Signature& b) {
  return widest_gap(a.proportions, b.proportions) <= kRotationError;
}

bool have_like_creases(const Signature& a, const Signature& b) { return crease_gap(a, b) <= 1; }

bool have_unlike_creases(const Signature& a, const Signature& b) {
  return a.ridges.has_creases() && b.ridges.has_creases() && crease_gap(a, b) > 4;
}

int common_ridges(const Signature& a, const Signature& b, const DuplicateRequest& request) {
  const double ratio = unit_ratio(a, b, request);
  const auto [less, more] = std::minmax({a.info.area, ratio * ratio * b.info.area});
  if (2 * less < kLeastShared * (less + more)) return 0;
  const std::span<const float> ours = a.ridges.longest();
  const std::span<const float> theirs = b.ridges.longest();
  const double slack = a.ridges.length_error + ratio * b.ridges.length_error;
  int common = 0;
  for (std::size_t i = 0, j = 0; i < ours.size() && j < theirs.size();) {
    const double excess = ours[i] - ratio * theirs[j];
    common += std::abs(excess) <= slack ? 1 : 0;
    i += excess >= -slack ? 1 : 0;
    j += excess <= slack ? 1 : 0;
  }
  const int fewer = static_cast<int>(std::min(ours.size(), theirs.size()));
  return common >= std::max(2, (fewer + 3) / 4) ? common : 0;
}

bool may_be_same_mesh(const Signature& a, const Signature& b) {
  return a.faces == b.faces && widest_gap(a.moments, b.moments) <= 1e-5;
}

bool have_same_moments(const Signature& a, const Signature& b) {
  return widest_gap(a.moments, b.moments) <= 1e-3;
}

bool may_be_same_size(const Signature& a, const Signature& b, const DuplicateRequest& request) {
  return std::abs(std::log(unit_ratio(a, b, request) * b.size / a.size)) <=
         2 * allowance(a, b, request) + kRotationError;
}

std::optional<Relation> relation_of(const Signature& a, const Signature& b,
                                    const DuplicateRequest& request) {
  const bool is_close = may_be_copies(a, b, request);
  if (is_close && (request.allow_scaled || may_be_same_size(a, b, request)))
    return Relation::kClose;
  if (common_ridges(a, b, request) > 0) return Relation::kRevision;
  return is_close ? std::optional(Relation::kOtherSize) : std::nullopt;
}

}  // namespace shapedex::duplicates
