#include "host/scans/fitter.h"

#include <fmt/core.h>

#include "host/runtime/call.h"

namespace shapedex::scans {
namespace {

constexpr std::size_t kFineCells = 60'000;
// In the scan's radii. No scanner is better than the first, and beyond the second a point is
// simply elsewhere.
constexpr float kLeastNoise = 0.00125F;
constexpr float kFarOff = 0.25F;
constexpr float kToleranceInNoise = 4;
constexpr double kLeastExplained = 0.9;
// A scan of a short screw lies on a longer one too. This makes the smaller model win, but weighs
// less than a feature that one of them lacks.
constexpr double kUnseenWeight = 0.03;
// Poses are compared on this many samples.
constexpr std::size_t kJudges = 768;

}  // namespace

Fitter::Fitter(const Scan& scan, const PreparedMesh& mesh, const ModelViews& views)
    : scan_(scan),
      views_(views.views),
      tree_(mesh.vertices, mesh.faces),
      grid_(views.samples, kFineCells),
      placement_(placement_of(mesh)),
      millimetres_(scan.millimetres_per_unit(mesh.info.metres_per_unit)),
      true_scale_(scan.true_scale(mesh.unit, mesh.info.metres_per_unit)),
      area_(views.samples.area),
      reach_(2 * std::max(scan.noise(), kLeastNoise)) {}

// That of Cauchy's distribution, which still ranks fits when wear or warping exceeds the noise.
float Fitter::loss(float distance) const {
  const float ratio = std::min(distance, kFarOff) / reach_;
  return std::log(1 + ratio * ratio);
}

std::vector<float> Fitter::distances(const Pose& pose, std::size_t samples) const {
  const double reach = kFarOff * pose.scale;
  std::vector<float> all;
  for (const Sample& sample : scan_.samples(samples)) {
    const align::Vec3 point = align::vec3_of(pose(sample.place.cast<double>()));
    all.push_back(static_cast<float>(std::sqrt(tree_.nearest(point, 0, 0, reach).squared_distance) /
                                     pose.scale));
  }
  return all;
}

Placed Fitter::refined(const Pose& start, std::size_t samples, float reach, int steps) const {
  std::vector<std::uint32_t> hints(samples);
  const auto contact_of = [&](const Sample& moved, std::size_t number) {
    const align::Vector point = moved.place.cast<double>();
    const auto foot = tree_.nearest(align::vec3_of(point), hints[number], 0);
    hints[number] = foot.face;
    const Vector3f normal =
        align::vector_of(area_normal(tree_.triangle(foot.face))).normalized().cast<float>();
    const double distance = std::sqrt(foot.squared_distance);
    const Vector3f direction =
        distance > 1e-7 ? ((point - align::vector_of(foot.point)) / distance).cast<float>()
                        : normal;
    return Contact{direction, static_cast<float>(distance), std::abs(normal.dot(moved.normal))};
  };
  const Descent descent{scan_.request().unknown_scale, std::max(reach, reach_), reach_, steps};
  return {descend(scan_.samples(samples), start, descent, contact_of), 0};
}

void Fitter::try_starts(std::vector<Placed> starts, std::size_t finalists) {
  const auto judge = [&](Placed& placed, std::size_t samples) {
    const std::vector<float> all = distances(placed.pose, samples);
    for (const float distance : all) placed.cost += loss(distance) / all.size();
  };
  for (Placed& start : starts) judge(start = refined(start.pose, 96, 0.03F, 6), 256);
  keep_distinct(starts, finalists, 0.02F);
  for (Placed& start : starts) {
    // Judged on the samples that it was fitted to, a cost is low by much less than this.
    if (start.cost > 1.5F * best_.cost + 0.3F) break;
    judge(start = refined(start.pose, 320, 0.01F, 8), kJudges);
    if (start.cost < best_.cost) best_ = start;
  }
}

void Fitter::fit_quickly(std::span<const Placed> known) {
  const double scale = scan_.request().unknown_scale ? 0 : true_scale_;
  std::vector<Placed> starts = poses_by_views(scan_, views_, grid_, scale, 32, 4);
  starts.insert(starts.end(), known.begin(), known.end());
  try_starts(std::move(starts), 1);
  measure(kJudges);
}

void Fitter::fit_thoroughly() {
  constexpr std::size_t kMostSweeps = 3;
  const bool may_rescale = scan_.request().unknown_scale;
  try_starts(poses_by_views(scan_, views_, grid_, may_rescale ? 0 : true_scale_, kViews, 20), 5);
  measure(kJudges);
  for (std::size_t attempt = 0; attempt < kMostSweeps && fit_.explained < 0.995; ++attempt) {
    try_starts(poses_by_sweep(scan_, grid_, best_.pose.scale, may_rescale, attempt, 12), 3);
    measure(kJudges);
  }
}

void Fitter::finish() {
  best_.pose = refined(best_.pose, 3000, reach_, 8).pose;
  measure(SIZE_MAX);
}

void Fitter::measure(std::size_t samples) {
  const Pose& pose = best_.pose;
  const double radius = pose.scale * placement_.scale * millimetres_;
  const double asked = scan_.request().tolerance / radius;
  const double tolerance = asked > 0 ? asked : kToleranceInNoise * reach_ / 2;
  const std::vector<float> all = distances(pose, samples);
  // The first few are already drawn by area.
  const bool is_weighed = 2 * all.size() > scan_.samples().size();
  double total = 0, losses = 0, explained = 0, squares = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const double weight = is_weighed ? scan_.areas()[i] : 1;
    total += weight;
    losses += weight * loss(all[i]);
    if (all[i] > tolerance || all[i] >= 0.999F * kFarOff) continue;
    explained += weight;
    squares += weight * all[i] * all[i];
  }
  const double model_area = area_ / (pose.scale * pose.scale);
  fit_ = {(placement_ * pose * scan_.placement().inverse()).rows(),
          pose.scale / true_scale_,
          explained > 0 ? radius * std::sqrt(squares / explained) : 0,
          explained / total,
          radius * tolerance,
          losses / total + kUnseenWeight * std::log(1 + model_area / scan_.area()),
          explained >= kLeastExplained * total};
  if (!scan_.request().unknown_scale) fit_.scale = 1;
}

ScanFit best_fit(const Scan& scan, const PreparedMesh& model, Call& call) {
  const ModelViews views = model_views_of(model, call.cpu());
  call.report({"pairs", 0, 1});
  Fitter fitter(scan, model, views);
  fitter.fit_thoroughly();
  call.report({"pairs", 0, 1});
  fitter.finish();
  return fitter.fit();
}

}  // namespace shapedex::scans

shapedex::ScanFit shapedex::match_partial(const Mesh& model, const Mesh& scan,
                                          const ScanRequest& request, const Options& options) {
  return run_call(on_this_cpu(options), [&](Call& call) {
    return scans::best_fit(scans::Scan(scan.prepared(), request, call), model.prepared(), call);
  });
}

std::string shapedex::misfit_text(const ScanFit& fit, const ScanRequest& request) {
  return fmt::format("the best fit leaves {:.0f}% of the scan more than {:.3g} mm off{}{}",
                     100 * (1 - fit.explained), fit.tolerance,
                     request.unknown_scale ? "" : "; check its unit",
                     request.remove_table ? "" : "; if it shows a table, remove that");
}
