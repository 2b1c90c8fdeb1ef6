#include "host/mesh/point_tree.h"

#include <algorithm>
#include <bit>

#include "host/io/sequences.h"

namespace shapedex {

PointTree::PointTree(std::span<const FlatPoint> points)
    : points_(points),
      order_(first_numbers(points.size())),
      leaf_of_(points.size()),
      marked_(points.size()),
      nodes_(2 * std::bit_ceil(points.size() / kLeafPoints + 1)) {
  build(1, 0, points.size());
}

void PointTree::build(std::size_t node, std::size_t begin, std::size_t end) {
  auto& [low, high, marks] = nodes_[node];
  low = high = points_[order_[begin]];
  for (std::size_t i = begin; i < end; ++i) {
    leaf_of_[order_[i]] = node;
    for (const int axis : {0, 1}) {
      low[axis] = std::min(low[axis], points_[order_[i]][axis]);
      high[axis] = std::max(high[axis], points_[order_[i]][axis]);
    }
  }
  if (end - begin <= kLeafPoints) return;
  const int axis = high[0] - low[0] >= high[1] - low[1] ? 0 : 1;
  const std::size_t middle = (begin + end) / 2;
  std::nth_element(order_.begin() + begin, order_.begin() + middle, order_.begin() + end,
                   [&](auto i, auto j) { return points_[i][axis] < points_[j][axis]; });
  build(2 * node, begin, middle);
  build(2 * node + 1, middle, end);
}

void PointTree::set_mark(std::uint32_t point, bool marked) {
  if (marked_[point] == marked) return;
  marked_[point] = marked;
  for (std::size_t node = leaf_of_[point]; node > 0; node /= 2) {
    nodes_[node].marks += marked ? 1 : -1;
  }
}

// By separating axes. Bounding boxes alone would let a long thin triangle meet most of the tree.
bool PointTree::overlaps(const Node& box, const std::array<FlatPoint, 3>& triangle) {
  for (const int axis : {0, 1}) {
    const auto [low, high] = std::minmax({triangle[0][axis], triangle[1][axis], triangle[2][axis]});
    if (low > box.high[axis] || high < box.low[axis]) return false;
  }
  for (int side = 0; side < 3; ++side) {
    const FlatPoint& a = triangle[side];
    const FlatPoint& b = triangle[(side + 1) % 3];
    const FlatPoint leftmost{b[1] > a[1] ? box.low[0] : box.high[0],
                             b[0] > a[0] ? box.high[1] : box.low[1]};
    if (turn(a, b, leftmost) < 0) return false;
  }
  return true;
}

}  // namespace shapedex
