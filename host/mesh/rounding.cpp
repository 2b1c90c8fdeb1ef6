#include "host/mesh/rounding.h"

#include <algorithm>
#include <cmath>

#include "host/mesh/chunks.h"

namespace shapedex {
namespace {

// As shares of the mesh's size. Numbers shorter than the first allows are exact, not rounded;
// rounding finer than the second is below the curvature's own floor.
constexpr double kCoarsest = 1e-4;
constexpr double kFinest = 1e-7;
constexpr double kFloatRounding = 0x1p-24;

bool fits_float32(std::span<const Vertex> vertices) {
  constexpr double kNineDigits = 5.1e-9;  // How text formats print a float32.
  return vertices.size() == first_failing(vertices, 0, [](const Vertex& vertex) {
           return std::all_of(vertex.begin(), vertex.end(), [](double value) {
             return std::abs(value - static_cast<float>(value)) <= kNineDigits * std::abs(value);
           });
         });
}

// The unit of the last digit of the largest coordinates. Each decade below may have one more.
double decimal_step(std::span<const Vertex> vertices, double largest, double size, double slack) {
  const double decade = std::pow(10.0, std::floor(std::log10(largest)));
  double step = std::pow(10.0, std::ceil(std::log10(2 * kCoarsest * size)));
  const auto is_multiple = [decade, size, slack](double coordinate, double unit) {
    double value = std::abs(coordinate);
    if (value < kFinest * size) return true;
    while (value < decade) value *= 10;
    return std::abs(value - std::rint(value / unit) * unit) <= slack * value;
  };
  for (std::size_t next = 0; next < vertices.size();) {
    for (const double coordinate : vertices[next]) {
      while (!is_multiple(coordinate, step)) {
        step /= 10;
        if (step < 2 * kFinest * size) return 0;
      }
    }
    next = first_failing(vertices, next + 1, [is_multiple, step](const Vertex& p) {
      bool holds = true;
      for (const double coordinate : p) holds &= is_multiple(coordinate, step);
      return holds;
    });
  }
  return step;
}

}  // namespace

double coordinate_rounding(std::span<const Vertex> vertices, const Vertex& low,
                           const Vertex& high) {
  double largest = 0;
  double size = 0;
  for (int axis = 0; axis < 3; ++axis) {
    largest = std::max({largest, -low[axis], high[axis]});
    size = std::max(size, high[axis] - low[axis]);
  }
  const double binary = fits_float32(vertices) ? kFloatRounding : 0x1p-53;
  const double decimal = decimal_step(vertices, largest, size, 4 * binary) / 2;
  return std::min(std::max(binary * largest, decimal), kCoarsest * size);
}

}  // namespace shapedex
