// Exact nearest points on a mesh, through a bounding volume hierarchy.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/math/scalar.h"
#include "kernels/mesh_view.h"

namespace shapedex::align {

/// Owns a copy of the mesh, at about 40 bytes a face, with faces that are near in space near in
/// number. Queries may come from several threads at once.
class FaceTree {
 public:
  using Vec3 = kernels::math::Vec3<double>;

  struct Foot {
    Vec3 point;
    double squared_distance;
    std::uint32_t face;
  };

  explicit FaceTree(const kernels::MeshView& mesh);

  /// For a single query, which would not repay a tree.
  static double distance_by_scan(const kernels::MeshView& mesh, const Vec3& point);

  [[nodiscard]] kernels::MeshView mesh() const { return {vertices_, faces_}; }
  [[nodiscard]] Foot nearest_on_face(const Vec3& point, std::uint32_t face) const;
  /// Tries the face `hint` first, and settles for any point within `enough`.
  [[nodiscard]] Foot nearest(const Vec3& point, std::uint32_t hint, double enough) const;

 private:
  /// A leaf holds `faces` faces from `first` on. Otherwise its halves are nodes `first` and next.
  struct Node {
    std::array<float, 3> low, high;
    std::uint32_t first, faces;
  };
  struct Item;
  struct Query;

  void build(std::uint32_t node, std::span<Item> items);
  void descend(const Node& node, Query& query) const;

  std::vector<kernels::Point> vertices_;
  std::vector<kernels::Face> faces_;
  std::vector<Node> nodes_;
};

}  // namespace shapedex::align
