#pragma once

#include <unsupported/Eigen/BVH>

#include "host/mesh/solids/partition.h"
#include "host/mesh/solids/subtract.h"

namespace shapedex::solids {

Triangle triangle_of(const RawMesh& mesh, kernels::Face face);

/// The triangles of either the solid or the negative operands, in a hierarchy of boxes.
class VolumeTree {
 public:
  /// The operands must outlive the tree.
  VolumeTree(std::span<const Operand> operands, bool negative, WorkLimit& work);

  [[nodiscard]] const Eigen::AlignedBox3d& bounds() const { return bounds_; }
  /// Cuts the partition by every triangle that meets it.
  void cut(Partition& partition) const;
  /// The numbers of the operands that hold the point, in rising order.
  [[nodiscard]] std::vector<std::uint32_t> volumes_at(const Point& point) const;

 private:
  struct Member {
    std::uint32_t operand;
    kernels::Face face;
  };

  template <class Test, class Visit>
  void search(const Test& may_hold, const Visit& visit) const;
  [[nodiscard]] std::vector<std::uint32_t> volumes_along(const Point& origin,
                                                         const Point& direction) const;

  std::span<const Operand> operands_;
  std::vector<Member> members_;
  Eigen::KdBVH<double, 3, std::uint32_t> tree_;
  Eigen::AlignedBox3d bounds_;
  std::array<Point, 3> rays_;
  WorkLimit* work_;
};

}  // namespace shapedex::solids
