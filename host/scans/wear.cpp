// Where a scan differs from its model. Each point's signed gap is smoothed over its neighbours, so
// that wear shows even where it is shallower than the noise of single points.
#include <map>

#include "host/align/disjoint_sets.h"
#include "host/align/surface.h"
#include "host/mesh/clouds/discs.h"
#include "host/mesh/clouds/point_index.h"
#include "host/runtime/call.h"
#include "host/scans/fitter.h"

namespace shapedex {
namespace scans {
namespace {

using align::Vector;
using clouds::PointIndex;

// A patch of fewer points may be strays.
constexpr std::size_t kFewestChanged = 6;
// Of a fit's tolerance, unless one was asked for. That is two standard deviations of the noise, and
// six of the median of a neighbourhood.
constexpr double kSmoothedShare = 0.5;

std::array<double, 3> triple_of(const Vector& v) { return {v.x(), v.y(), v.z()}; }

// A face's normal, towards the outside. Files wind their faces either way, so rays decide: the
// outside is where one meets nothing, or else an even number of faces.
Vector outward_normal(const align::Surface& surface, const align::Surface::Nearest& foot) {
  constexpr double kClearance = 1e-4;
  const align::Similarity back = surface.placement().inverse();
  const auto [a, b, c] = surface.corners(foot.face);
  const Vector normal = (b - a).cross(c - a).normalized();
  // Away from the face's edges, and askew to a machine part's.
  const Vector start = back(0.9 * foot.point + (a + b + c) / 30);
  const Vector along = back.rotation * normal + Vector(0.0131, 0.0173, 0.0219);
  const auto shelter = [&](double side) {
    const std::size_t faces = surface.tree().crossings(
        align::vec3_of(start + side * kClearance * along), align::vec3_of(side * along));
    return faces == 0 ? 0 : 1 + faces % 2;
  };
  return shelter(1) <= shelter(-1) ? normal : Vector(-normal);
}

DiffSurface unchanged_surface(const PreparedMesh& mesh, const align::Similarity& placement) {
  DiffSurface surface{{}, {}, std::vector<float>(mesh.vertices.size())};
  for (const kernels::Point& vertex : mesh.vertices)
    surface.vertices.push_back(triple_of(placement(align::vector_of(vertex))));
  for (const auto [a, b, c] : mesh.faces) surface.triangles.push_back({a, b, c});
  return surface;
}

// Points and lengths are in the model's file.
class Wear {
 public:
  Wear(const PreparedMesh& model, const PreparedMesh& cloud, const align::Similarity& placement,
       double tolerance)
      : cloud_(cloud), placement_(placement), sets_(cloud.cloud.size()) {
    const align::Surface surface(model);
    std::vector<kernels::Point> places;
    std::vector<double> measured;
    std::vector<align::Surface::Nearest> feet;
    for (const CloudPoint& point : cloud.cloud) {
      const Vector place = placement(align::vector_of(places.emplace_back(point.place)));
      const auto& foot =
          feet.emplace_back(surface.nearest(place, feet.empty() ? 0 : feet.back().face));
      measured.push_back(
          std::copysign(foot.distance, outward_normal(surface, foot).dot(place - foot.point)));
    }
    const PointIndex index(std::move(places));
    std::vector<std::array<std::uint32_t, PointIndex::kNeighbors>> neighbors;
    for (std::size_t i = 0; i < measured.size(); ++i) {
      std::vector<double> near;
      for (const std::uint32_t other :
           neighbors.emplace_back(index.nearest(index.point(i)).numbers))
        near.push_back(measured[other]);
      const double gap = nth_smallest(near, near.size() / 2);
      // The real part is round where the model has facets.
      const bool has_changed =
          std::abs(gap) > tolerance &&
          std::abs(gap) > tolerance + surface.allowance_for(place(i), tolerance, feet[i]);
      gaps_.push_back(has_changed ? gap : 0);
    }
    for (std::uint32_t i = 0; i < gaps_.size(); ++i) {
      for (const std::uint32_t other : neighbors[i]) {
        if (gaps_[i] * gaps_[other] > 0) sets_.join(i, other);
      }
    }
  }

  void report(Diff& result) {
    std::map<std::uint32_t, std::vector<std::uint32_t>> patches;
    double total = 0;
    for (std::uint32_t i = 0; i < gaps_.size(); ++i) {
      total += area(i);
      if (gaps_[i] != 0) patches[sets_.find(i)].push_back(i);
    }
    const double millimetres = result.millimetres_per_unit;
    result.surfaces[1] = unchanged_surface(cloud_, placement_);
    for (const auto& [first, points] : patches) {
      if (points.size() < kFewestChanged) continue;
      DiffRegion& region = result.regions.emplace_back(DiffRegion{.is_added = gaps_[first] > 0});
      Eigen::AlignedBox3d box;
      for (const std::uint32_t i : points) {
        box.extend(millimetres * place(i));
        region.gap = std::max(region.gap, millimetres * std::abs(gaps_[i]));
        region.area += millimetres * millimetres * area(i);
        result.shared -= area(i) / total;
        std::fill_n(&result.surfaces[1].gaps[i * clouds::kDiscCorners], clouds::kDiscCorners,
                    static_cast<float>(millimetres * gaps_[i]));
      }
      region.place = triple_of(box.center());
      region.size = triple_of(box.sizes());
      result.gap = std::max(result.gap, region.gap);
    }
    result.shared = std::max(result.shared, 0.0);
    std::ranges::stable_sort(result.regions, std::greater(), &DiffRegion::gap);
  }

 private:
  [[nodiscard]] Vector place(std::size_t i) const {
    return placement_(align::vector_of(cloud_.cloud[i].place));
  }
  [[nodiscard]] double area(std::size_t i) const {
    return cloud_.cloud[i].area * placement_.scale * placement_.scale;
  }

  const PreparedMesh& cloud_;
  align::Similarity placement_;
  std::vector<double> gaps_;  // 0 where nothing has changed.
  align::DisjointSets sets_;
};

}  // namespace
}  // namespace scans

ScanRequest scan_request_of(const DiffRequest& request, ScanRequest scan) {
  if (request.allow_mirrored) throw UsageError("a scan is never mirrored");
  scan.assumed_metres_per_unit = request.assumed_metres_per_unit;
  scan.unknown_scale = scan.unknown_scale || request.allow_scaled;
  return scan;
}

Diff diff_scan(const Mesh& model, const Mesh& scan, const ScanRequest& request,
               const Options& options) {
  using namespace scans;
  if (model.prepared().is_cloud())
    throw UsageError(
        "the first of the two is a point cloud; give the model first, and the scan second");
  return run_call(on_this_cpu(options), [&](Call& call) {
    const Scan ready(scan.prepared(), request, call);
    const ScanFit fit = best_fit(ready, model.prepared(), call);
    // Wear leaves most of a part as it was. Gaps from a fit that rests on less would mean nothing.
    constexpr double kLeastExplained = 0.5;
    if (fit.explained < kLeastExplained)
      throw DataError("the scan is not of this model: " + misfit_text(fit, request));
    if (!fit.fits) call.note(misfit_text(fit, request));
    Diff result;
    result.transform = fit.transform;
    result.scale = fit.scale;
    result.millimetres_per_unit = ready.millimetres_per_unit(model.info().metres_per_unit);
    result.surfaces[0] = unchanged_surface(model.prepared(), placement_of(model.prepared()));
    const double tolerance = fit.tolerance * (request.tolerance > 0 ? 1 : kSmoothedShare);
    Wear(model.prepared(), ready.cloud(),
         align::Similarity::of_rows(fit.transform) * placement_of(ready.cloud()),
         tolerance / result.millimetres_per_unit)
        .report(result);
    return result;
  });
}

}  // namespace shapedex
