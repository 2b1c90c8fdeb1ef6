#include "host/descriptor/density.h"

#include <fmt/core.h>

#include <set>

#include "host/descriptor/features.h"
#include "host/descriptor/histogram_key.h"
#include "host/descriptor/limits.h"
#include "host/descriptor/scott.h"
#include "host/runtime/self_test.h"
#include "kernels/fixed_point.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

void check_axis(const Channel& channel, const Axis& axis) {
  require(within(axis.bins, 1, 1024), channel, "bins must be from 1 to 1024");
  require(within(axis.level, 0, 5), channel, "level must be from 0 to 5");
  if (axis.range) {
    const auto [low, high] = *axis.range;
    require(low < high && low >= -100 && high <= 100, channel,
            "a range must rise, within -100 to 100");
  }
  const FeatureTraits& feature = traits(axis);
  require(feature.only_on.value_or(channel.surface) == channel.surface, channel,
          fmt::format("{} needs surface = \"{}\"", feature.name,
                      channel.surface == SurfaceKind::kVisible ? "triangles" : "visible"));
  require(feature.kind != FeatureTraits::kPosition || !axis.range ||
              (*axis.range)[0] == -(*axis.range)[1],
          channel, "the range of a position must be from -x to x");
  require(axis.bandwidth.empty() || std::ssize(axis.bandwidth) == traits(axis).components(),
          channel, "a scalar takes one bandwidth, and a direction or a position one or three");
  if (is_per_mesh(axis)) {
    return require(channel.surface == SurfaceKind::kTriangles, channel,
                   "a bandwidth of each mesh's own needs surface = \"triangles\"");
  }
  for (const double bandwidth : axis.bandwidth) {
    require(within(bandwidth, 1e-4, 100), channel, "a bandwidth must be from 0.0001 to 100");
  }
}

kernels::Axis targets_of(const Axis& axis) {
  const FeatureTraits& feature = traits(axis);
  // Until a mesh brings its own, any bandwidth will do.
  const std::vector<double> h = is_per_mesh(axis) ? std::vector(3, 1.0) : axis.bandwidth;
  if (feature.kind == FeatureTraits::kDirection) {
    return kernels::Axis::direction(feature.column,
                                    axis.directions == Directions::kCube
                                        ? kernels::cube_directions()
                                        : kernels::octahedral_directions(axis.level),
                                    {h[0], h[1], h[2]});
  }
  const auto [low, high] = *axis.range;
  return feature.kind == FeatureTraits::kScalar
             ? kernels::Axis::scalar(feature.column, axis.bins, low, high, h[0])
             : kernels::Axis::position(feature.column, axis.bins, high, {h[0], h[1], h[2]});
}

}  // namespace

void Density::check(const Recipe& /*recipe*/, const Channel& channel) {
  require(!channel.axes.empty(), channel, "it has no axes");
  std::set<Feature> features;
  std::size_t components = 0;
  for (const Axis& axis : channel.axes) {
    require(features.insert(axis.feature).second, channel, "a feature occurs twice");
    check_axis(channel, axis);
    components += traits(axis).components();
  }
  require(components <= kernels::kMaxComponents, channel,
          fmt::format("its features have over {} components", kernels::kMaxComponents));
  require(channel.bins() <= kernels::kMaxBins, channel,
          fmt::format("{} bins is over the limit of {}", channel.bins(), kernels::kMaxBins));
}

kernels::Grid Density::grid_of(const Channel& channel) {
  std::vector<kernels::Axis> axes;
  for (const Axis& axis : channel.axes) {
    const FeatureTraits& feature = traits(axis);
    const auto& h = axis.bandwidth;
    if (h.empty() || (feature.kind != FeatureTraits::kDirection && !axis.range)) {
      throw DataError(fmt::format("channel '{}': {} has no {}; `shapedex calibrate` fits one",
                                  channel.name, feature.name, h.empty() ? "bandwidth" : "range"));
    }
    axes.push_back(targets_of(axis));
  }
  return kernels::Grid(std::move(axes), origin_of(channel));
}

Density::Density(const Channel& channel, kernels::Grid grid, ChannelPlace place)
    : Histogram(channel, kernels::grid_symmetry(grid, kernels::kTransformCount),
                density_tolerance(grid), place),
      grid_(std::move(grid)) {
  if (!channel.square_root) grid_.allow_truncation();
}

std::vector<std::vector<double>> Density::sums(MeshBatch& batch) const {
  std::vector<kernels::GaussianSums> all;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (!is_per_mesh(channel())) {
      all.push_back(batch.description(i).sums[grid_number()]);
      continue;
    }
    const kernels::Sources& sources = batch.sources(kernels::Origin::kTriangles, i);
    const kernels::Grid own = grid_for_mesh(channel(), grid_, sources, batch.mesh(i).faces.size());
    all.push_back(batch.backend().gaussian_sums({&sources, 1}, own)[0]);
  }
  return all;
}

std::unique_ptr<KeyPart> Density::key() const {
  return std::make_unique<HistogramKey>(*this, grid_);
}

}  // namespace shapedex
