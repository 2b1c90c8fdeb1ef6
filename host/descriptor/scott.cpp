#include "host/descriptor/scott.h"

#include <cmath>
#include <numbers>

#include "host/descriptor/features.h"

namespace shapedex {

double weighted_deviation(std::span<const float> values, std::span<const float> weights) {
  double mass = 0;
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double weight = weights[i];
    mass += weight;
    sum += weight * values[i];
    squares += weight * values[i] * values[i];
  }
  return mass == 0 ? 0 : std::sqrt(std::max(0.0, squares / mass - sum * sum / (mass * mass)));
}

double scott_factor(const Channel& channel, std::size_t sources) {
  double m = 0;
  for (const Axis& axis : channel.axes) m += traits(axis).components();
  return std::pow(4 / (static_cast<double>(sources) * (m + 2)), 1 / (m + 4));
}

double least_bandwidth(const Axis& axis) {
  const FeatureTraits& feature = traits(axis);
  const double spacing =
      feature.kind != FeatureTraits::kDirection
          ? ((*axis.range)[1] - (*axis.range)[0]) / axis.bins
          : std::sqrt(4 * std::numbers::pi / static_cast<double>(target_count(axis)));
  return std::max(spacing / 4, 1e-4);
}

kernels::Grid grid_for_mesh(const Channel& channel, const kernels::Grid& grid,
                            const kernels::Sources& sources, std::size_t triangles) {
  std::vector<kernels::Axis> axes(grid.axes().begin(), grid.axes().end());
  for (std::size_t a = 0; a < axes.size(); ++a) {
    for (int i = 0; is_per_mesh(channel.axes[a]) && i < axes[a].components; ++i) {
      const double deviation = weighted_deviation(sources.columns[axes[a].column + i],
                                                  sources.columns[kernels::kWeight]);
      axes[a].bandwidth[i] =
          std::max(scott_factor(channel, triangles) * deviation, least_bandwidth(channel.axes[a]));
    }
  }
  return kernels::Grid(std::move(axes), grid.origin());
}

}  // namespace shapedex
