#pragma once

#include <span>
#include <vector>

#include "kernels/mesh_view.h"

namespace shapedex {

/// In place of the number of a vertex that no face uses.
inline constexpr std::uint32_t kUnusedVertex = UINT32_MAX;

/// Keeps the first of equal points, which must hold no negative zero. The entries of `numbers`
/// other than kUnusedVertex, one for each point, become the new numbers.
void weld(std::vector<kernels::Point>& points, std::span<std::uint32_t> numbers);

}  // namespace shapedex
