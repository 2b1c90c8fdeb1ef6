#include "kernels/grid.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace shapedex::kernels {

Axis Axis::scalar(Column column, std::size_t bins, double low, double high, double bandwidth) {
  Axis axis{column, 1, {}, {bandwidth}};
  const double width = (high - low) / static_cast<double>(bins);
  for (std::size_t i = 0; i < bins; ++i) {
    axis.targets.push_back({static_cast<float>(low + (static_cast<double>(i) + 0.5) * width)});
  }
  return axis;
}

Axis Axis::direction(Column column, const std::vector<Direction>& directions,
                     const std::array<double, 3>& bandwidth) {
  Axis axis{column, 3, {}, bandwidth};
  for (const auto& [x, y, z] : directions) {
    axis.targets.push_back({static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)});
  }
  return axis;
}

Axis Axis::position(Column column, std::size_t bins, double half_side,
                    const std::array<double, 3>& bandwidth) {
  // From an odd integer, so that opposite cells are opposite to the last bit.
  const auto midpoint = [&](std::size_t cell) {
    const auto count = static_cast<double>(bins);
    return static_cast<float>((static_cast<double>(2 * cell + 1) - count) * half_side / count);
  };
  Axis axis{column, 3, {}, bandwidth};
  for (std::size_t i = 0; i < bins * bins * bins; ++i)
    axis.targets.push_back(
        {midpoint(i / bins / bins), midpoint(i / bins % bins), midpoint(i % bins)});
  return axis;
}

Grid::Grid(std::vector<Axis> axes, Origin origin) : axes_(std::move(axes)), origin_(origin) {
  // Both back ends keep eight rows in registers and stream the columns, so rows get the shortest of
  // the axes that leave the least of their last eight empty.
  const auto cost = [](const Axis& axis) {
    const std::size_t size = axis.targets.size();
    return std::pair(static_cast<double>(-size % 8) / static_cast<double>(size), size);
  };
  const auto cheapest = std::min_element(axes_.begin(), axes_.end(),
                                         [&](auto& a, auto& b) { return cost(a) < cost(b); });
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    multiply(axes_.size() > 1 && &axes_[axis] == &*cheapest ? rows_ : columns_, axis);
  }
}

Column Grid::weight() const {
  const auto is_outline = [](const Axis& axis) { return axis.column == kOutlineX; };
  return std::any_of(axes_.begin(), axes_.end(), is_outline) ? kOutlineWeight : kWeight;
}

std::size_t Grid::poses() const {
  const auto is_vector = [](const Axis& axis) { return axis.components == 3; };
  const bool is_posed = std::any_of(axes_.begin(), axes_.end(), is_vector);
  return origin_ == Origin::kVisible && is_posed ? kVisiblePoses : 1;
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

bool any_from(Origin origin, std::span<const Grid> grids) {
  return std::any_of(grids.begin(), grids.end(),
                     [origin](const Grid& grid) { return grid.origin() == origin; });
}

}  // namespace shapedex::kernels
