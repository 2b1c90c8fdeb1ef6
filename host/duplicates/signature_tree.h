#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "host/duplicates/signature.h"
#include "host/search/groups.h"

namespace shapedex::duplicates {

/// Exact nearest neighbours among short points, by nanoflann.
class SignatureTree {
 public:
  /// Room for a signature's proportions, and then its size.
  using Point = std::array<float, Signature::kLengths + 1>;

  explicit SignatureTree(std::span<const Point> points);
  ~SignatureTree();

  /// Nearest first. Equal points come in rising order, and only as many of each as are asked for.
  [[nodiscard]] std::vector<std::uint32_t> nearest(const Point& point, std::size_t count) const;

 private:
  struct Tree;

  Groups equal_;
  std::unique_ptr<Tree> tree_;
};

}  // namespace shapedex::duplicates
