#include "kernels/reference/gauss_problem.h"

#include <tbb/parallel_for.h>

#include <cmath>
#include <numbers>

namespace shapedex::kernels::reference {

GaussProblem gauss_problem(const Sources& sources, const Grid& grid) {
  std::size_t dimensions = 0;
  for (const Axis& axis : grid.axes()) dimensions += axis.components;
  const std::vector<float>& weights = sources.columns[grid.weight()];
  GaussProblem problem{{dimensions, std::vector<double>(sources.size() * dimensions)},
                       {weights.begin(), weights.end()},
                       {dimensions, std::vector<double>(grid.bins() * dimensions)}};
  std::size_t dimension = 0;
  for (std::size_t number = 0; number < grid.axes().size(); ++number) {
    const Axis& axis = grid.axes()[number];
    for (int component = 0; component < axis.components; ++component, ++dimension) {
      const double unit = std::numbers::sqrt2 * axis.bandwidth[component];
      for (std::size_t k = 0; k < sources.size(); ++k) {
        problem.sources.coordinates[k * dimensions + dimension] =
            sources.columns[axis.column + component][k] / unit;
      }
      for (std::size_t bin = 0; bin < grid.bins(); ++bin) {
        const std::size_t target = bin / grid.stride(number) % axis.targets.size();
        problem.targets.coordinates[bin * dimensions + dimension] =
            axis.targets[target][component] / unit;
      }
    }
  }
  return problem;
}

GaussianSums direct_sum(const GaussProblem& problem) {
  GaussianSums sums(problem.targets.size());
  tbb::parallel_for(std::size_t{0}, sums.size(), [&](std::size_t n) {
    double sum = 0;
    for (std::size_t k = 0; k < problem.weights.size(); ++k) {
      sum +=
          problem.weights[k] * std::exp(-squared_distance(problem.targets[n], problem.sources[k]));
    }
    sums[n] = sum;
  });
  return sums;
}

}  // namespace shapedex::kernels::reference
