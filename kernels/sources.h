#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace shapedex::kernels {

/// What is known of one source: the paper's features, component by component, and its weight.
enum Column : int {
  kR,
  kRhatX,
  kRhatY,
  kRhatZ,
  kNhatX,
  kNhatY,
  kNhatZ,
  kA,
  kD,
  kSI,
  kWeight,
  kColumnCount
};

/// The observations s_k and weights w_k of one mesh, in no particular order. Weights sum to 1.
struct Sources {
  std::array<std::vector<float>, kColumnCount> columns;

  [[nodiscard]] std::size_t size() const { return columns[kWeight].size(); }
};

}  // namespace shapedex::kernels
