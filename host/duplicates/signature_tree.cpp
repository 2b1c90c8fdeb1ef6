#include "host/duplicates/signature_tree.h"

#include <nanoflann.hpp>

#include "host/io/hash.h"

namespace shapedex::duplicates {
namespace {

constexpr int kDimensions = std::tuple_size_v<SignatureTree::Point>;

std::vector<std::uint64_t> hashes_of(std::span<const SignatureTree::Point> points) {
  std::vector<std::uint64_t> hashes;
  for (const SignatureTree::Point& point : points) hashes.push_back(short_hash(bytes_of(point)));
  return hashes;
}

}  // namespace

struct SignatureTree::Tree {
  // As nanoflann asks for it.
  struct Cloud {
    std::vector<Point> points;

    [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.size(); }
    [[nodiscard]] float kdtree_get_pt(std::size_t point, std::size_t axis) const {
      return points[point][axis];
    }
    template <class Box>
    bool kdtree_get_bbox(Box& /*box*/) const {
      return false;
    }
  };

  explicit Tree(Cloud points) : cloud(std::move(points)), index(kDimensions, cloud) {}

  Cloud cloud;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Cloud>, Cloud,
                                      kDimensions, std::uint32_t>
      index;
};

// A search would visit every one of many equal points, so the tree holds each once.
SignatureTree::SignatureTree(std::span<const Point> points) : equal_(hashes_of(points)) {
  Tree::Cloud cloud;
  for (std::size_t group = 0; group < equal_.size(); ++group)
    cloud.points.push_back(points[equal_.members(group)[0]]);
  tree_ = std::make_unique<Tree>(std::move(cloud));
}

SignatureTree::~SignatureTree() = default;

std::vector<std::uint32_t> SignatureTree::nearest(const Point& point, std::size_t count) const {
  std::vector<std::uint32_t> groups(count);
  std::vector<float> distances(count);
  groups.resize(tree_->index.knnSearch(point.data(), count, groups.data(), distances.data()));
  std::vector<std::uint32_t> found;
  for (const std::uint32_t group : groups) {
    const std::span<const std::uint32_t> members = equal_.members(group);
    const auto first = members.first(std::min(members.size(), count));
    found.insert(found.end(), first.begin(), first.end());
  }
  return found;
}

}  // namespace shapedex::duplicates
