// Nearest points on a mesh, through a bounding volume hierarchy. Four boxes or four faces are
// tested at once in float32; the point on a face that wins is then found in float64.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "kernels/math/scalar.h"
#include "kernels/mesh_view.h"

namespace shapedex::align {

inline constexpr double kAnyReach = std::numeric_limits<double>::infinity();

/// Owns the mesh, at about 110 bytes a face, with faces that are near in space near in
/// number. Queries may come from several threads at once.
class FaceTree {
 public:
  using Vec3 = kernels::math::Vec3<double>;

  struct Foot {
    Vec3 point;
    double squared_distance;
    std::uint32_t face;
  };

  FaceTree(std::vector<kernels::Point> vertices, std::span<const kernels::Face> faces);

  /// For a single query, which would not repay a tree.
  static double distance_by_scan(const kernels::MeshView& mesh, const Vec3& point);

  [[nodiscard]] kernels::MeshView mesh() const { return {vertices_, faces_}; }
  [[nodiscard]] Foot nearest_on_face(const Vec3& point, std::uint32_t face) const;
  /// Tries the face `hint` first, and settles for any point within `enough`. It looks no farther
  /// than `reach`, and gives that as the distance if the surface is beyond it.
  [[nodiscard]] Foot nearest(const Vec3& point, std::uint32_t hint, double enough,
                             double reach = kAnyReach) const;

 private:
  static constexpr int kWidth = 4;
  using Lanes = float __attribute__((vector_size(kWidth * sizeof(float))));
  using Points = kernels::math::Vec3<Lanes>;

  struct Node {
    Points low, high;
    std::array<std::int32_t, kWidth> parts;  ///< A node's number, or the complement of a leaf's.
  };
  /// The faces from `first` to `last`, which is repeated to fill the lanes.
  struct Leaf {
    Points a, b, c, unit_normal;
    std::uint32_t first, last;
  };
  struct Item;
  struct Box;
  struct Query;

  static std::array<std::span<Item>, 2> halves_of(std::span<Item> items);
  std::int32_t add_leaf(std::span<const Item> items, Box& box);
  std::int32_t add_node(std::span<Item> items, Box& box);
  void descend(const Node& node, Query& query) const;
  void test(const Leaf& leaf, Query& query) const;

  std::vector<kernels::Point> vertices_;
  std::vector<kernels::Face> faces_;
  std::vector<Node> nodes_;
  std::vector<Leaf> leaves_;
};

}  // namespace shapedex::align
