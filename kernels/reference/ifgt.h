// The improved fast Gauss transform, which the paper uses (Akgül et al. 2009, section 4.3).
#pragma once

#include <cstddef>

#include "kernels/reference/gauss_problem.h"

namespace shapedex::kernels::reference {

struct IfgtResult {
  GaussianSums sums;
  std::size_t clusters = 0;
  int order = 0;  ///< The most degrees that any cluster's series kept.
};

/// Each sum is within `epsilon` times the total weight of the direct sum.
IfgtResult ifgt(const GaussProblem& problem, double epsilon);

}  // namespace shapedex::kernels::reference
