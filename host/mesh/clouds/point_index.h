#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/mesh_view.h"

namespace shapedex::clouds {

/// Finds the nearest points of a cloud, through a k-d tree.
class PointIndex {
 public:
  /// Enough to fit a plane through noise, and few enough to follow small features.
  static constexpr std::size_t kNeighbors = 16;

  /// Nearest first, so a point of the cloud is its own first neighbour.
  struct Neighbors {
    std::array<std::uint32_t, kNeighbors> numbers;
    std::array<float, kNeighbors> squared_distances;
  };

  /// There must be at least kNeighbors.
  explicit PointIndex(std::vector<kernels::Point> points);
  ~PointIndex();

  [[nodiscard]] const kernels::Point& point(std::size_t number) const { return points_[number]; }
  [[nodiscard]] Neighbors nearest(const kernels::Point& place) const;

 private:
  struct Tree;

  std::vector<kernels::Point> points_;
  std::unique_ptr<const Tree> tree_;
};

}  // namespace shapedex::clouds
