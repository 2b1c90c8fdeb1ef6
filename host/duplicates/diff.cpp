#include "host/duplicates/diff.h"

#include <algorithm>

#include "host/align/copy_fit.h"
#include "host/align/gap_map.h"
#include "host/align/interrupt.h"
#include "host/duplicates/units.h"
#include "host/runtime/call.h"
#include "host/runtime/workers.h"
#include "shapedex/scan.h"

namespace shapedex {
namespace duplicates {
namespace {

using align::Similarity;
using align::Surface;
using align::Vector;

// Runs `work(0)` and `work(1)`.
using ForBoth = std::function<void(const std::function<void(std::size_t)>& work)>;

std::array<double, 3> array_of(const Vector& v) { return {v.x(), v.y(), v.z()}; }

struct Fit {
  Similarity transform;
  double shared;
  bool is_copy;
};

Fit fit_of(const Surface& a, const Surface& b, double units, const DiffRequest& request) {
  constexpr int kEffort = 6;
  align::CopyProver prover(a, b, {units, request.allow_scaled});
  const auto fit_with = [&](std::optional<double> scale) {
    const align::Request whole{.may_mirror = request.allow_mirrored, .scale = scale};
    const Similarity least_squares = align::align(a, b, whole).value().transform;
    const std::array starts{Similarity{.scale = least_squares.scale}, least_squares};
    const auto [common, copy] = prover.fit_and_prove({.scale = least_squares.scale,
                                                      .may_rescale = !scale,
                                                      .may_mirror = request.allow_mirrored,
                                                      .starts = starts,
                                                      .effort = kEffort});
    return copy ? Fit{copy->transform, 1, true} : Fit{common.transform, common.shared, false};
  };
  Fit rigid = fit_with(units);
  if (!request.allow_scaled || rigid.is_copy) return rigid;
  Fit scaled = fit_with(std::nullopt);
  // Sampling alone makes two fits differ by a percent or two.
  return scaled.is_copy || scaled.shared > rigid.shared + 0.02 ? scaled : rigid;
}

DiffSurface surface_of(align::GapMap map, double millimetres) {
  DiffSurface surface{{}, {}, std::move(map.gaps)};
  for (const Vector& vertex : map.vertices) surface.vertices.push_back(array_of(vertex));
  for (const auto [a, b, c] : map.faces) surface.triangles.push_back({a, b, c});
  for (float& gap : surface.gaps) gap = static_cast<float>(gap * millimetres);
  return surface;
}

// The outlines of changes are followed to about `finest` times the square root of a's area.
Diff diff_under(const Surface& a, const Surface& b, const Fit& fit, double millimetres,
                double finest, const ForBoth& for_both) {
  // The more has changed, the longer the outlines are.
  const double resolution = std::sqrt(a.area()) * finest * std::max(1.0, 25 * (1 - fit.shared));
  Diff result;
  std::array<align::GapMap, 2> maps;
  for_both(
      [&](std::size_t side) { maps[side] = map_gaps(a, b, fit.transform, side == 1, resolution); });
  double changed = 0;
  for (const align::Region& region : regions_of(maps, resolution)) {
    changed += region.area;
    result.gap = std::max(result.gap, millimetres * region.gap);
    result.regions.push_back(
        {region.is_added, millimetres * region.gap, array_of(millimetres * region.box.center()),
         array_of(millimetres * region.box.sizes()), millimetres * millimetres * region.area});
  }
  std::ranges::stable_sort(result.regions, std::greater(), &DiffRegion::gap);
  result.shared =
      std::max(0.0, 1 - changed / (a.area() + std::pow(fit.transform.scale, 2) * b.area()));
  result.transform = fit.transform.rows();
  result.mirrored = fit.transform.mirrors();
  result.millimetres_per_unit = millimetres;
  for (const int side : {0, 1})
    result.surfaces[side] = surface_of(std::move(maps[side]), millimetres);
  return result;
}

}  // namespace

Diff diff_of_pair(const PreparedMesh& a, const PreparedMesh& b, const DuplicatePair& pair,
                  const DuplicateRequest& request) {
  const Fit fit{Similarity::of_rows(pair.transform), pair.shared, false};
  Diff result = diff_under(Surface(a), Surface(b), fit,
                           1000 * inferred_unit(a.info, b.info, request.assumed_metres_per_unit),
                           1.0 / 400, [](const auto& work) { work(0), work(1); });
  result.gap = std::max(result.gap, pair.gap);
  result.scale = pair.scale;
  return result;
}

}  // namespace duplicates

Diff diff(const Mesh& a, const Mesh& b, const DiffRequest& request, const Options& options) {
  using namespace duplicates;
  require_unit(request.assumed_metres_per_unit);
  if (a.prepared().is_cloud() || b.prepared().is_cloud())
    return diff_scan(a, b, scan_request_of(request), options);
  return run_call(on_cpu(options), [&](Call& call) {
    const auto check = [&] { call.report({"pairs", 0, 1}); };
    const align::Interruptible scope(check);
    const ForBoth for_both = [&](const auto& work) {
      share_out(2, call.threads(), [&](std::size_t side) {
        const align::Interruptible own(check);
        work(side);
      });
    };
    std::array<std::optional<Surface>, 2> surfaces;
    for_both([&](std::size_t side) {
      static_cast<void>(surfaces[side].emplace((side == 0 ? a : b).prepared()).allowance());
    });
    const auto& [target, source] = surfaces;
    const double units = unit_ratio(a.info(), b.info(), request.assumed_metres_per_unit);
    const double millimetres =
        1000 * inferred_unit(a.info(), b.info(), request.assumed_metres_per_unit);
    const Fit fit = fit_of(*target, *source, units, request);
    Diff result = diff_under(*target, *source, fit, millimetres, 1.0 / 2000, for_both);
    result.gap =
        std::max(result.gap, millimetres * deviation(*target, *source, fit.transform).largest);
    result.scale = fit.transform.scale / units;
    return result;
  });
}

}  // namespace shapedex
