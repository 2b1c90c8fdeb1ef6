#include "kernels/grid.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "kernels/octahedron.h"

namespace shapedex::kernels {

Axis Axis::scalar(Column column, std::size_t bins, double low, double high, double bandwidth) {
  Axis axis{column, 1, {}, {bandwidth}};
  const double width = (high - low) / static_cast<double>(bins);
  for (std::size_t i = 0; i < bins; ++i) {
    axis.targets.push_back({static_cast<float>(low + (static_cast<double>(i) + 0.5) * width)});
  }
  return axis;
}

Axis Axis::direction(Column column, int level, const std::array<double, 3>& bandwidth) {
  Axis axis{column, 3, {}, bandwidth};
  for (const auto& [x, y, z] : octahedral_directions(level)) {
    axis.targets.push_back({static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)});
  }
  return axis;
}

Grid::Grid(std::vector<Axis> axes) : axes_(std::move(axes)) {
  // Both back ends keep a few rows in registers and stream the columns, so rows get the shortest
  // axis.
  const auto shortest = std::min_element(axes_.begin(), axes_.end(), [](auto& a, auto& b) {
    return a.targets.size() < b.targets.size();
  });
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    multiply(axes_.size() > 1 && &axes_[axis] == &*shortest ? rows_ : columns_, axis);
  }
}

std::size_t Grid::stride(std::size_t axis) const {
  std::size_t stride = 1;
  for (std::size_t later = axis + 1; later < axes_.size(); ++later) {
    stride *= axes_[later].targets.size();
  }
  return stride;
}

void Grid::multiply(Factor& factor, std::size_t axis_number) {
  const Axis& axis = axes_[axis_number];

  // Symmetric directions share coordinates, and so knots: 128 directions need 60, not 384.
  std::map<std::pair<int, float>, std::uint32_t> known;
  const auto knot_at = [&](int component, float centre) {
    const auto [entry, is_new] = known.try_emplace({component, centre}, knots_.size());
    if (is_new) {
      const auto scale =
          static_cast<float>(std::sqrt(std::numbers::log2e / 2) / axis.bandwidth[component]);
      knots_.push_back({static_cast<Column>(axis.column + component), scale, -centre * scale});
    }
    return entry->second;
  };

  for (int component = 0; component < axis.components; ++component) {
    for (const auto& target : axis.targets) knot_at(component, target[component]);
  }

  Factor product{factor.terms + axis.components, {}, {}};
  for (std::size_t entry = 0; entry < factor.size(); ++entry) {
    const auto earlier = std::span(factor.knots).subspan(entry * factor.terms, factor.terms);
    for (std::size_t target = 0; target < axis.targets.size(); ++target) {
      product.knots.insert(product.knots.end(), earlier.begin(), earlier.end());
      for (int component = 0; component < axis.components; ++component) {
        product.knots.push_back(knot_at(component, axis.targets[target][component]));
      }
      product.offsets.push_back(factor.offsets[entry] + target * stride(axis_number));
    }
  }
  factor = std::move(product);
}

}  // namespace shapedex::kernels
