#include "host/mesh/solids/volume_tree.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "host/io/sequences.h"

namespace shapedex::solids {
namespace {

// 1 if the ray leaves through the triangle, -1 if it enters, and 0 if it misses.
int crossing_sign(const Triangle& triangle, const Point& origin, const Point& direction) {
  const Point a = triangle[0] - origin;
  const Point b = triangle[1] - origin;
  const Point c = triangle[2] - origin;
  const Point across = b.cross(c);
  const Eigen::Array4d sides(direction.dot(a.cross(b)), direction.dot(across),
                             direction.dot(c.cross(a)), a.dot(across));
  return (sides > 0).all() ? 1 : (sides < 0).all() ? -1 : 0;
}

// At angles that no design has, and far apart. The first two cross the box where it is thin, so
// that in a plate full of holes they meet few of them.
std::array<Point, 3> rays_through(const Eigen::AlignedBox3d& box) {
  std::array<int, 3> axes{0, 1, 2};
  std::ranges::stable_sort(axes, {}, [&](int axis) { return box.sizes()[axis]; });
  std::array<Point, 3> rays{Point(1, 0.0137131, 0.0291719), Point(-0.8231173, 1, 0.0173237),
                            Point(0.0119371, -0.0271933, 1)};
  for (Point& ray : rays) ray(axes) = Point(ray);
  return rays;
}

}  // namespace

Triangle triangle_of(const RawMesh& mesh, kernels::Face face) {
  const auto at = [&](std::uint32_t corner) { return Point(mesh.vertices[corner].data()); };
  return {at(face.a), at(face.b), at(face.c)};
}

VolumeTree::VolumeTree(std::span<const Operand> operands, bool negative, WorkLimit& work)
    : operands_(operands), work_(&work) {
  std::vector<Eigen::AlignedBox3d> boxes;
  for (std::uint32_t i = 0; i < operands.size(); ++i) {
    if (operands[i].is_negative != negative) continue;
    for (const kernels::Face face : operands[i].mesh.faces) {
      members_.push_back({i, face});
      Eigen::AlignedBox3d& box = boxes.emplace_back();
      for (const Point& corner : triangle_of(operands[i].mesh, face)) box.extend(corner);
      bounds_.extend(box);
    }
  }
  rays_ = rays_through(bounds_);
  const std::vector<std::uint32_t> numbers = first_numbers(members_.size());
  tree_.init(numbers.begin(), numbers.end(), boxes.begin(), boxes.end());
}

template <class Test, class Visit>
void VolumeTree::search(const Test& may_hold, const Visit& visit) const {
  struct Search {
    // NOLINTBEGIN(readability-identifier-naming): Eigen's names.
    bool intersectVolume(const Eigen::AlignedBox3d& box) {
      ++steps;
      return may_hold(box);
    }
    bool intersectObject(std::uint32_t number) {
      const auto& [operand, face] = tree.members_[number];
      visit(operand, triangle_of(tree.operands_[operand].mesh, face));
      return false;
    }
    // NOLINTEND(readability-identifier-naming)

    const VolumeTree& tree;
    const Test& may_hold;
    const Visit& visit;
    std::uint64_t steps = 1;
  } search{*this, may_hold, visit};
  Eigen::BVIntersect(tree_, search);
  work_->spend(search.steps);
}

void VolumeTree::cut(Partition& partition) const {
  search([&](const Eigen::AlignedBox3d& box) { return partition.may_touch(box); },
         [&](std::uint32_t /*operand*/, const Triangle& triangle) { partition.cut_by(triangle); });
}

// By the rule that slicers use: a point is inside if its winding number is not zero.
std::vector<std::uint32_t> VolumeTree::volumes_along(const Point& origin,
                                                     const Point& direction) const {
  const Point inverse = direction.cwiseInverse();
  std::map<std::uint32_t, int> windings;
  search(
      [&](const Eigen::AlignedBox3d& box) {
        const Point low = (box.min() - origin).cwiseProduct(inverse);
        const Point high = (box.max() - origin).cwiseProduct(inverse);
        const double enters = std::max(low.cwiseMin(high).maxCoeff(), 0.0);
        return enters <= low.cwiseMax(high).minCoeff() * (1 + 1e-12);
      },
      [&](std::uint32_t operand, const Triangle& triangle) {
        if (const int turn = crossing_sign(triangle, origin, direction)) windings[operand] += turn;
      });
  std::vector<std::uint32_t> volumes;
  for (const auto& [operand, winding] : windings) {
    if (winding != 0) volumes.push_back(operand);
  }
  return volumes;
}

// Two rays of three decide, since one may leave through a hole in a mesh.
std::vector<std::uint32_t> VolumeTree::volumes_at(const Point& point) const {
  if (!bounds_.contains(point)) return {};
  std::vector<std::uint32_t> first = volumes_along(point, rays_[0]);
  const std::vector<std::uint32_t> second = volumes_along(point, rays_[1]);
  if (first == second) return first;
  const std::vector<std::uint32_t> third = volumes_along(point, rays_[2]);
  std::vector<std::uint32_t> either;
  std::ranges::set_union(first, second, std::back_inserter(either));
  std::erase_if(either, [&](std::uint32_t volume) {
    const auto in = [&](const auto& volumes) {
      return std::ranges::binary_search(volumes, volume);
    };
    return !in(third) && !(in(first) && in(second));
  });
  return either;
}

}  // namespace shapedex::solids
