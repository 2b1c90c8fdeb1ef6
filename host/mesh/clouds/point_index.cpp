#include "host/mesh/clouds/point_index.h"

#include <nanoflann.hpp>
#include <span>

namespace shapedex::clouds {

struct PointIndex::Tree {
  explicit Tree(std::span<const kernels::Point> all) : points(all), index(3, *this, {16}) {}

  // What nanoflann asks of a data set.
  [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.size(); }
  [[nodiscard]] float kdtree_get_pt(std::size_t number, std::size_t axis) const {
    return (&points[number].x)[axis];
  }
  bool kdtree_get_bbox(auto& /*box*/) const { return false; }

  std::span<const kernels::Point> points;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Tree, float>, Tree, 3>
      index;
};

PointIndex::PointIndex(std::vector<kernels::Point> points)
    : points_(std::move(points)), tree_(std::make_unique<Tree>(points_)) {}

PointIndex::~PointIndex() = default;

PointIndex::Neighbors PointIndex::nearest(const kernels::Point& place) const {
  Neighbors found{};
  tree_->index.knnSearch(&place.x, kNeighbors, found.numbers.data(),
                         found.squared_distances.data());
  return found;
}

}  // namespace shapedex::clouds
