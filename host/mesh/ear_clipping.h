#pragma once

#include <functional>

#include "host/mesh/point_tree.h"

namespace shapedex {

using TriangleSink = std::function<void(std::size_t a, std::size_t b, std::size_t c)>;

/// Cuts an anticlockwise polygon of n corners into n - 2 triangles. They cover it exactly, even if
/// it touches itself, as one with a bridge to a hole does. One that crosses itself has no inside,
/// and is cut up somehow.
void clip_ears(std::span<const FlatPoint> corners, const TriangleSink& emit);

}  // namespace shapedex
