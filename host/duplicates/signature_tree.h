#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <nanoflann.hpp>
#include <span>
#include <vector>

#include "host/duplicates/signature.h"
#include "host/search/groups.h"

namespace shapedex::duplicates {

/// Exact nearest neighbours among short points, by nanoflann.
class SignatureTree {
 public:
  /// Room for a signature's proportions, and then its size.
  static constexpr int kDimensions = Signature::kLengths + 1;
  using Point = std::array<float, kDimensions>;

  explicit SignatureTree(std::span<const Point> points);

  /// Nearest first. Equal points come in rising order, and only as many of each as are asked for.
  [[nodiscard]] std::vector<std::uint32_t> nearest(const Point& point, std::size_t count) const;

 private:
  using Rows = Eigen::Matrix<float, Eigen::Dynamic, kDimensions, Eigen::RowMajor>;

  Groups equal_;
  Rows distinct_;  // A search would visit every one of many equal points, so each is here once.
  nanoflann::KDTreeEigenMatrixAdaptor<Rows, kDimensions, nanoflann::metric_L2_Simple> tree_;
};

}  // namespace shapedex::duplicates
