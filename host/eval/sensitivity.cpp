#include "shapedex/sensitivity.h"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <numbers>

#include "host/descriptor/encoder.h"
#include "host/descriptor/features.h"
#include "host/descriptor/scott.h"
#include "host/runtime/call.h"
#include "shapedex/match.h"
#include "tools/shapes/edits.h"
#include "tools/shapes/public_mesh.h"

namespace shapedex {
namespace {

constexpr std::uint32_t kFinestSegments = 128;
constexpr std::uint32_t kUsualSegments = 48;

struct Levels {
  double least, most;
  std::vector<double> usual;
};

Levels levels_of(Nuisance nuisance) {
  switch (nuisance) {
    case Nuisance::kResolution:
      return {4, 1024, {8, 12, 16, 24, 32, 48, 64, 96}};
    case Nuisance::kNoise:
      return {0, 1, {0, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02}};
    case Nuisance::kRotation:
      return {0, 180, {0, 5, 10, 15, 20, 25, 30}};
    default:
      return {4, 1000, {25, 50, 100, 200, 400}};
  }
}

// The cone and the cylinder are long, so that their axes are distinct.
RawMesh generated(Solid solid, std::uint32_t segments) {
  if (solid == Solid::kSphere) return shapes::sphere(segments);
  using Corner = std::array<double, 2>;
  const std::vector<Corner> outline = solid == Solid::kCone
                                          ? std::vector<Corner>{{0, 0}, {1, 0}, {0, 3}}
                                          : std::vector<Corner>{{0, 0}, {1, 0}, {1, 4}, {0, 4}};
  RawMesh mesh;
  for (std::size_t i = 0; i + 1 < outline.size(); ++i) {
    shapes::add_lathed(mesh, segments, [&](double t) -> Corner {
      return {std::lerp(outline[i][0], outline[i + 1][0], t),
              std::lerp(outline[i][1], outline[i + 1][1], t)};
    });
  }
  return mesh;
}

bool turns(const Channel& channel) {
  return channel.surface == SurfaceKind::kTriangles && !is_per_mesh(channel) &&
         std::ranges::any_of(channel.axes, [](const Axis& axis) {
           return traits(axis).kind == FeatureTraits::kDirection;
         });
}

kernels::Sources turned(kernels::Sources sources, double degrees, shapes::Random& random) {
  const double height = random.between(-1, 1);
  const double around = random.between(0, 2 * std::numbers::pi);
  const double ring = std::sqrt(1 - height * height);
  const Eigen::Matrix3f turn =
      Eigen::AngleAxisd(degrees * std::numbers::pi / 180,
                        Eigen::Vector3d(ring * std::cos(around), ring * std::sin(around), height))
          .toRotationMatrix()
          .cast<float>();
  for (const int x : {kernels::kRhatX, kernels::kNhatX}) {
    auto* const columns = &sources.columns[x];
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const Eigen::Vector3f moved =
          turn * Eigen::Vector3f(columns[0][i], columns[1][i], columns[2][i]);
      for (int axis = 0; axis < 3; ++axis) columns[axis][i] = moved[axis];
    }
  }
  return sources;
}

class Experiment {
 public:
  Experiment(const Recipe& recipe, const SensitivityRequest& request, Options options, Call& call)
      : encoder_(recipe),
        request_(&request),
        backend_(&call.backend(0)),
        options_(std::move(options)),
        raw_(
            generated(request.solid, is(Nuisance::kResolution) ? kFinestSegments : kUsualSegments)),
        original_(shapes::mesh_of(raw_)) {
    // Each match would report itself.
    options_.progress = nullptr;
    options_.note = nullptr;
    options_.engine = &call.engine();
    for (std::size_t c = 0; c < recipe.channels.size() && !is(Nuisance::kSamples); ++c) {
      if (!is(Nuisance::kRotation) || turns(recipe.channels[c])) channels_.push_back(c);
    }
    values_ = values_of(original_);
    if (is(Nuisance::kRotation))
      sources_ = backend_->surfaces(std::array{original_.prepared().view()})[0].sources;
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const std::size_t c : channels_) all.push_back(encoder_.recipe().channels[c].name);
    if (matches()) all.emplace_back(kContextsName);
    return all;
  }

  // One to each name. A trial has the same chance at every level, which keeps curves smooth.
  [[nodiscard]] std::vector<double> distances(double level, std::size_t trial) const {
    shapes::Random random(trial);
    const Mesh copy = is(Nuisance::kResolution) ? shapes::mesh_of(generated(request_->solid, level))
                      : is(Nuisance::kNoise) ? shapes::mesh_of(shapes::noisy(raw_, level, random))
                                             : original_;
    const Values values =
        is(Nuisance::kRotation) ? values_of(turned(sources_, level, random)) : values_of(copy);
    std::vector<double> all;
    for (const std::size_t c : channels_)
      all.push_back(encoder_.channel(c).plain_distance(values_[c], values[c]));
    if (!matches()) return all;
    // As in the paper, a copy has samples of its own.
    MatchRequest pair;
    pair.contexts = *encoder_.recipe().contexts;
    pair.seed_b = static_cast<int>((pair.contexts.seed + 1 + trial) % INT32_MAX);
    if (is(Nuisance::kSamples)) pair.samples_b = static_cast<int>(level);
    all.push_back(match_cost(original_, copy, pair, options_));
    return all;
  }

 private:
  using Values = std::vector<ExactValues>;

  [[nodiscard]] bool is(Nuisance nuisance) const { return request_->nuisance == nuisance; }
  [[nodiscard]] bool matches() const {
    return encoder_.recipe().contexts && !is(Nuisance::kRotation);
  }

  [[nodiscard]] Values values_of(MeshBatch batch) const {
    Values values(encoder_.channel_count());
    for (const std::size_t c : channels_) values[c] = encoder_.channel(c).exact_values(batch)[0];
    return values;
  }

  [[nodiscard]] Values values_of(const Mesh& mesh) const {
    return values_of(encoder_.measure(*backend_, std::array{mesh.prepared().view()}));
  }

  [[nodiscard]] Values values_of(const kernels::Sources& sources) const {
    return values_of(MeshBatch(*backend_, sources, encoder_.grids()));
  }

  Encoder encoder_;
  const SensitivityRequest* request_;
  kernels::Backend* backend_;
  Options options_;
  RawMesh raw_;
  Mesh original_;
  Values values_;
  kernels::Sources sources_;
  std::vector<std::size_t> channels_;
};

}  // namespace

void check_sensitivity(const Recipe& recipe, const SensitivityRequest& request) {
  const Levels limits = levels_of(request.nuisance);
  for (const double level : request.levels) {
    if (!(level >= limits.least && level <= limits.most))
      throw UsageError(fmt::format("these levels run from {} to {}", limits.least, limits.most));
  }
  if (request.trials == 0) throw UsageError("there must be at least one trial");
  if (request.nuisance == Nuisance::kSamples && !recipe.contexts)
    throw UsageError(fmt::format("the recipe '{}' has no shape contexts to sample", recipe.name));
  if (request.nuisance == Nuisance::kRotation && std::ranges::none_of(recipe.channels, turns)) {
    throw UsageError(
        "rotation needs a channel of triangles with a direction and fixed bandwidths, as in "
        "'paper'");
  }
}

std::vector<Variation> sensitivity(const Recipe& recipe, const SensitivityRequest& request,
                                   const Options& options) {
  check_sensitivity(recipe, request);
  std::vector<double> levels =
      request.levels.empty() ? levels_of(request.nuisance).usual : request.levels;
  std::ranges::sort(levels);
  const std::size_t trials =
      request.nuisance == Nuisance::kResolution && !recipe.contexts ? 1 : request.trials;
  return run_call(options, [&](Call& call) {
    const Experiment experiment(recipe, request, options, call);
    std::vector<Variation> variations;
    for (const std::string& name : experiment.names()) {
      for (const double level : levels) variations.push_back({name, level, 0});
    }
    for (std::size_t done = 0; done < levels.size() * trials; ++done) {
      call.report({"copies", done, levels.size() * trials});
      const std::size_t level = done / trials;
      const std::vector<double> distances = experiment.distances(levels[level], done % trials);
      for (std::size_t i = 0; i < distances.size(); ++i)
        variations[i * levels.size() + level].distance +=
            distances[i] / static_cast<double>(trials);
    }
    return variations;
  });
}

}  // namespace shapedex
