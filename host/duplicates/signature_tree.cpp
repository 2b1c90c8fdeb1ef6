#include "host/duplicates/signature_tree.h"

#include "host/io/hash.h"

namespace shapedex::duplicates {
namespace {

std::vector<std::uint64_t> hashes_of(std::span<const SignatureTree::Point> points) {
  std::vector<std::uint64_t> hashes;
  for (const SignatureTree::Point& point : points) hashes.push_back(short_hash(bytes_of(point)));
  return hashes;
}

}  // namespace

SignatureTree::SignatureTree(std::span<const Point> points)
    : equal_(hashes_of(points)),
      distinct_(Rows::NullaryExpr(equal_.size(), kDimensions,
                                  [&](Eigen::Index group, Eigen::Index axis) {
                                    return points[equal_.members(group)[0]][axis];
                                  })),
      tree_(kDimensions, distinct_) {}

std::vector<std::uint32_t> SignatureTree::nearest(const Point& point, std::size_t count) const {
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

}  // namespace shapedex::duplicates
