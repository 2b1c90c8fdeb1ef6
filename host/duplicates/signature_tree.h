#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <nanoflann.hpp>
#include <span>
#include <vector>

#include "host/duplicates/signature.h"
#include "host/io/hash.h"
#include "host/search/groups.h"

namespace shapedex::duplicates {

/// Exact nearest neighbours among short points, by nanoflann.
class SignatureTree {
 public:
  /// Room for a signature's proportions, and then its size.
  static constexpr int kDimensions = Signature::kLengths + 1;
  using Point = std::array<float, kDimensions>;

  explicit SignatureTree(std::span<const Point> points)
      : equal_(hashes_of(points)),
        distinct_(Rows::NullaryExpr(equal_.size(), kDimensions,
                                    [&](Eigen::Index group, Eigen::Index axis) {
                                      return points[equal_.members(group)[0]][axis];
                                    })),
        tree_(kDimensions, distinct_) {}

  /// Nearest first. Equal points come in rising order, and only as many of each as are asked for.
  [[nodiscard]] std::vector<std::uint32_t> nearest(const Point& point, std::size_t count) const {
    std::vector<Eigen::Index> groups(std::min(count, equal_.size()));
    std::vector<float> distances(groups.size());
    tree_.query(point.data(), groups.size(), groups.data(), distances.data());
    std::vector<std::uint32_t> found;
    for (const Eigen::Index group : groups) {
      const std::span<const std::uint32_t> members = equal_.members(group);
      const auto first = members.first(std::min(members.size(), count));
      found.insert(found.end(), first.begin(), first.end());
    }
    return found;
  }

 private:
  using Rows = Eigen::Matrix<float, Eigen::Dynamic, kDimensions, Eigen::RowMajor>;

  static std::vector<std::uint64_t> hashes_of(std::span<const Point> points) {
    std::vector<std::uint64_t> hashes;
    for (const Point& point : points) hashes.push_back(short_hash(bytes_of(point)));
    return hashes;
  }

  Groups equal_;
  Rows distinct_;  // A search would visit every one of many equal points, so each is here once.
  nanoflann::KDTreeEigenMatrixAdaptor<Rows, kDimensions, nanoflann::metric_L2_Simple> tree_;
};

}  // namespace shapedex::duplicates
