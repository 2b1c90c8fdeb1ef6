#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "host/io/sequences.h"

namespace shapedex {

using FlatPoint = std::array<double, 2>;

/// Twice the signed area of a triangle: positive for a left turn at `b`.
inline double turn(const FlatPoint& a, const FlatPoint& b, const FlatPoint& c) {
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

/// A k-d tree that finds marked points in a triangle. Points never move, but marks come and go.
class PointTree {
 public:
  /// No point is marked. The points must outlive the tree.
  explicit PointTree(std::span<const FlatPoint> points)
      : points_(points),
        order_(first_numbers(points.size())),
        leaf_of_(points.size()),
        marked_(points.size()),
        nodes_(2 * std::bit_ceil(points.size() / kLeafPoints + 1)) {
    build(1, 0, points.size());
  }

  void set_mark(std::uint32_t point, bool marked) {
    if (marked_[point] == marked) return;
    marked_[point] = marked;
    for (std::size_t node = leaf_of_[point]; node > 0; node /= 2) {
      nodes_[node].marks += marked ? 1 : -1;
    }
  }

  /// Whether `accept` holds for a marked point in or on an anticlockwise triangle.
  template <class Accept>
  bool any_in(const std::array<FlatPoint, 3>& triangle, const Accept& accept) {
    return any_in(triangle, accept, 1, 0, order_.size());
  }

  /// The nodes that all searches so far have visited.
  [[nodiscard]] std::uint64_t work() const { return work_; }

 private:
  static constexpr std::size_t kLeafPoints = 8;

  /// Node n holds a range of `order_`, and its halves are nodes 2n and 2n + 1.
  struct Node {
    FlatPoint low{};
    FlatPoint high{};
    std::uint32_t marks = 0;
  };

  void build(std::size_t node, std::size_t begin, std::size_t end) {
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

  // By separating axes. Bounding boxes alone would let a long thin triangle meet most of the tree.
  static bool overlaps(const Node& box, const std::array<FlatPoint, 3>& triangle) {
    for (const int axis : {0, 1}) {
      const auto [low, high] =
          std::minmax({triangle[0][axis], triangle[1][axis], triangle[2][axis]});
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

  template <class Accept>
  bool any_in(const std::array<FlatPoint, 3>& triangle, const Accept& accept, std::size_t node,
              std::size_t begin, std::size_t end) {
    ++work_;
    if (nodes_[node].marks == 0 || !overlaps(nodes_[node], triangle)) return false;
    if (end - begin > kLeafPoints) {
      const std::size_t middle = (begin + end) / 2;
      return any_in(triangle, accept, 2 * node, begin, middle) ||
             any_in(triangle, accept, 2 * node + 1, middle, end);
    }
    const auto& [a, b, c] = triangle;
    for (std::size_t i = begin; i < end; ++i) {
      const std::uint32_t point = order_[i];
      const FlatPoint& p = points_[point];
      if (marked_[point] && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0 &&
          accept(point)) {
        return true;
      }
    }
    return false;
  }

  std::span<const FlatPoint> points_;
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> leaf_of_;
  std::vector<bool> marked_;
  std::vector<Node> nodes_;
  std::uint64_t work_ = 0;
};

}  // namespace shapedex
