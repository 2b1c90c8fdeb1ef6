// Scott's rule for bandwidths (Akgül et al. 2009, section 4.1).
#pragma once

#include <algorithm>
#include <span>

#include "kernels/grid.h"
#include "shapedex/recipe.h"

namespace shapedex {

double weighted_deviation(std::span<const float> values, std::span<const float> weights);

/// Scott's h / sigma for this many sources.
double scott_factor(const Channel& channel, std::size_t sources);

/// Any narrower, and a source midway between two targets would be lost to both.
double least_bandwidth(const Axis& axis);

inline bool is_per_mesh(const Axis& axis) {
  return !axis.bandwidth.empty() &&
         std::ranges::all_of(axis.bandwidth, [](double h) { return h == 0; });
}

inline bool is_per_mesh(const Channel& channel) {
  return std::ranges::any_of(channel.axes, [](const Axis& axis) { return is_per_mesh(axis); });
}

/// The channel's grid, with one mesh's bandwidths wherever the channel leaves them to it.
kernels::Grid grid_for_mesh(const Channel& channel, const kernels::Grid& grid,
                            const kernels::Sources& sources, std::size_t triangles);

}  // namespace shapedex
