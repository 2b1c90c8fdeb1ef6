// Nearest points on a mesh, through a bounding volume hierarchy. Eight boxes or eight faces are
// tested at once in float32; the point on the face that wins is then found in float64.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "host/align/vectors.h"

namespace shapedex::align {

inline constexpr double kAnyReach = std::numeric_limits<double>::infinity();

inline Vec3 nearest_on_segment(const Vec3& point, const Vec3& from, const Vec3& to) {
  const Vec3 edge = to - from;
  return from + edge * std::clamp(dot(point - from, edge) / (dot(edge, edge) + 1e-300), 0.0, 1.0);
}

double squared_distance(const Vec3& point, const Triangle& triangle);

/// Owns the mesh, at about 110 bytes a face. It renumbers the faces so that those near in space are
/// near in number. Queries may come from several threads at once.
class FaceTree {
 public:
  static constexpr int kWidth = 8;

  /// The point of a face that is nearest to a query.
  struct Foot {
    Vec3 point;
    double squared_distance;
    std::uint32_t face;
  };

  /// A distance for each face, and the greatest of them in each box.
  struct Margins {
    std::vector<float> faces;
    std::vector<std::array<float, kWidth>> boxes;
  };

  FaceTree(std::vector<kernels::Point> vertices, std::span<const kernels::Face> faces);

  /// For a single query, which would not repay a tree.
  static double distance_by_scan(const kernels::MeshView& mesh, const Vec3& point);

  [[nodiscard]] kernels::MeshView mesh() const { return {vertices_, faces_}; }
  [[nodiscard]] Triangle triangle(std::uint32_t face) const {
    return kernels::math::triangle_at<double>(vertices_.data(), faces_[face]);
  }
  [[nodiscard]] Foot nearest_on_face(const Vec3& point, std::uint32_t face) const;
  /// Tries the face `hint` first, and settles for any point within `enough`. It looks no farther
  /// than `reach`, and gives that as the distance if the surface is beyond it.
  [[nodiscard]] Foot nearest(const Vec3& point, std::uint32_t hint, double enough,
                             double reach = kAnyReach) const;

  using Accept = std::function<bool(const Foot&)>;
  [[nodiscard]] Margins margins(std::vector<float> of_faces) const;
  /// Offers each face that is within its margin plus `reach`, until one is accepted.
  bool any_near(const Vec3& point, const Margins& margins, double reach,
                const Accept& accept) const;

  /// How many faces a ray passes through. No component of its direction may be 0.
  [[nodiscard]] std::size_t crossings(const Vec3& point, const Vec3& direction) const;

 private:
  using Triple = std::array<std::array<float, kWidth>, 3>;  ///< By axis and lane.

  struct alignas(32) Node {
    Triple low, high;
    std::array<std::int32_t, kWidth> parts;  ///< A node's number, the complement of a leaf's, or 0.
  };
  /// The faces from `first` to `last`, which is repeated to fill the lanes.
  struct alignas(32) Leaf {
    Triple a, b, c, unit_normal;
    std::uint32_t first, last;
  };
  struct Item;
  struct Box;
  struct Nearest;

  [[nodiscard]] Nearest search(const Vec3& point, Nearest best, float squared_enough,
                               bool careful) const;
  static std::pair<std::span<Item>, std::span<Item>> halves_of(std::span<Item> items);
  std::int32_t add_leaf(std::span<const Item> items, Box& box);
  std::int32_t add_node(std::span<Item> items, Box& box);

  std::vector<kernels::Point> vertices_;
  std::vector<kernels::Face> faces_;
  std::vector<Node> nodes_;
  std::vector<Leaf> leaves_;
};

}  // namespace shapedex::align
