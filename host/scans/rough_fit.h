// Poses of a scan on a model, found from what an index stores of it. They are right to about 1%.
#pragma once

#include <vector>

#include "host/scans/sample_grid.h"

namespace shapedex::scans {

/// In each of these, `scale` is that of the poses, or 0 if it is to be found.

/// To the nearest of a model's views.
float distance_to_views(const Scan& scan, const ViewSet& set, double scale);

/// Lays the scan's principal axes on those of so many of the likeliest views, in each way that
/// their spreads allow. Returns up to `kept` refined poses, the cheapest first.
std::vector<Placed> poses_by_views(const Scan& scan, const ViewSet& set, const SampleGrid& grid,
                                   double scale, std::size_t views, std::size_t kept);

/// For a scan that resembles no view, such as a close-up: lays a point of it on each of the
/// model's samples, and turns it about the normal. It takes ten times as long.
std::vector<Placed> poses_by_sweep(const Scan& scan, const SampleGrid& grid, double scale,
                                   bool may_rescale, std::size_t attempt, std::size_t kept);

}  // namespace shapedex::scans
