#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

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
  explicit PointTree(std::span<const FlatPoint> points);

  void set_mark(std::uint32_t point, bool marked);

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

  void build(std::size_t node, std::size_t begin, std::size_t end);
  static bool overlaps(const Node& box, const std::array<FlatPoint, 3>& triangle);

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
