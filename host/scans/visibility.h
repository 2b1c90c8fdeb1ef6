#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/scans/points.h"

namespace shapedex::scans {

/// From opposite ends of 32 axes, about 25 degrees apart. They include those of the file, along
/// which a machine part shows one face alone.
inline constexpr std::size_t kSingleViews = 64;

/// Towards the scanner.
Vector3f view_direction(std::size_t view);

/// For each sample of the mesh, one bit for each view that sees it, by orthographic depth images.
std::vector<std::uint64_t> visibility_of(const kernels::MeshView& mesh,
                                         std::span<const Sample> samples);

}  // namespace shapedex::scans
