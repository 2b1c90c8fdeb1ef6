#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "host/duplicates/gauge.h"
#include "host/search/groups.h"

namespace shapedex::duplicates {

/// Exact nearest neighbours among short points, by nanoflann.
class GaugeTree {
 public:
  /// A gauge's proportions, two of the surface's, and then its size.
  using Point = std::array<float, Gauge::kLengths + 3>;

  explicit GaugeTree(std::span<const Point> points);
  ~GaugeTree();

  /// Nearest first. Equal points come in rising order, and only as many of each as are asked for.
  [[nodiscard]] std::vector<std::uint32_t> nearest(const Point& point, std::size_t count) const;

 private:
  struct Tree;

  Groups equal_;
  std::unique_ptr<Tree> tree_;
};

}  // namespace shapedex::duplicates
