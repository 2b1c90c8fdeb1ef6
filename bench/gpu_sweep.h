// The CUDA kernels that have targets, under each policy worth trying, with their inputs already on
// the first GPU.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "kernels/backend.h"

namespace shapedex::bench {

template <class Result>
struct Trial {
  std::string policy;
  bool is_chosen;  ///< By the product.
  Result result;
  std::function<void(unsigned)> repeat;  ///< Queues the work so many times, and waits for it.
};

using MatrixTrial = Trial<std::vector<float>>;
using SumsTrial = Trial<std::vector<kernels::GaussianSums>>;

/// The channel must have all 48 transforms.
void sweep_inv_l1(const kernels::MatchChannel& channel,
                  const std::function<void(const MatrixTrial&)>& visit);

/// Both give each mesh's sums over `grid`, whose columns have to be octahedral directions. Each
/// repeats only its own step.
void sweep_simpson(std::span<const kernels::MeshView> meshes, const kernels::Grid& grid,
                   const std::function<void(const SumsTrial&)>& visit);
void sweep_gaussian_sum(std::span<const kernels::MeshView> meshes, const kernels::Grid& grid,
                        const std::function<void(const SumsTrial&)>& visit);

}  // namespace shapedex::bench
