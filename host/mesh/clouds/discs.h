#pragma once

#include <cstddef>

namespace shapedex::clouds {

/// The disc of a cloud's point i is a polygon of this many vertices, from vertex i * kDiscCorners.
inline constexpr std::size_t kDiscCorners = 6;

}  // namespace shapedex::clouds
