#pragma once

#include <string>

#include "kernels/cuda/cuda.h"

namespace shapedex {

/// How far apart, in L1, rounding may put two back ends' densities of one mesh. Float32 can tip a
/// nearly flat or nearly cancelling fan, or a few pixels on an outline.
inline double density_tolerance(const kernels::Grid& grid) {
  return grid.origin() == kernels::Origin::kVisible ? 1e-2 : 1e-3;
}

/// Runs each kind of kernel on a small input, on a GPU and on the CPU. Returns why the GPU cannot
/// be used, or nothing.
std::string fault_of(const kernels::cuda::Device& device);

}  // namespace shapedex
