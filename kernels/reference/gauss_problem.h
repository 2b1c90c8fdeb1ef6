#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/backend.h"

namespace shapedex::kernels::reference {

struct PointSet {
  std::size_t dimensions = 1;
  std::vector<double> coordinates;  ///< [point][dimension]

  [[nodiscard]] std::size_t size() const { return coordinates.size() / dimensions; }
  std::span<const double> operator[](std::size_t point) const {
    return std::span(coordinates).subspan(point * dimensions, dimensions);
  }
};

inline double squared_distance(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

/// Sources and targets with each coordinate divided by sqrt(2) times its bandwidth, which turns
/// the kernel into exp(-|t - s|^2). Nothing here relies on the targets forming a grid.
struct GaussProblem {
  PointSet sources;
  std::vector<double> weights;
  PointSet targets;
};

GaussProblem gauss_problem(const Sources& sources, const Grid& grid);

/// Equation 1 of Akgül et al. 2009, term by term: f(t_n) = sum over k of w_k exp(-|t_n - s_k|^2).
GaussianSums direct_sum(const GaussProblem& problem);

}  // namespace shapedex::kernels::reference
