#pragma once

#include <memory>
#include <vector>

#include "kernels/code/backend.h"

namespace shapedex::kernels::reference {

/// Tries each transform in each pose.
std::unique_ptr<code::Backend> make_code_backend();

/// A code before it is rounded, from the dense axes. `sums` are those of a Description.
std::vector<double> unrounded_code(const Grid& grid, const code::Basis& basis,
                                   const GaussianSums& sums);

/// With the grid's own projection.
Code code_of(const Grid& grid, const GaussianSums& sums);

}  // namespace shapedex::kernels::reference
