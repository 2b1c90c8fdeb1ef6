// Cuts one triangle along the lines where others meet it.
#pragma once

#include <Eigen/Geometry>
#include <array>
#include <functional>
#include <vector>

namespace shapedex::solids {

using Point = Eigen::Vector3d;
using Plane = Eigen::Hyperplane<double, 3>;
using Triangle = std::array<Point, 3>;
using Polygon = std::vector<Point>;  ///< Flat and convex.

/// Its length is twice the triangle's area.
inline Point normal_of(const Triangle& triangle) {
  return (triangle[1] - triangle[0]).cross(triangle[2] - triangle[0]);
}

/// Throws a DataError once a subtraction has taken more steps than its size allows.
class WorkLimit {
 public:
  explicit WorkLimit(std::uint64_t steps) : left_(steps) {}
  void spend(std::uint64_t steps);

 private:
  std::uint64_t left_;
};

class Partition {
 public:
  /// The triangle must have an area. Whatever comes within `tolerance` of it touches it.
  Partition(const Triangle& triangle, double tolerance, WorkLimit& work);

  [[nodiscard]] const Point& unit_normal() const { return normal_; }
  /// False only if nothing in the box can touch the triangle.
  [[nodiscard]] bool may_touch(const Eigen::AlignedBox3d& box) const;
  /// A triangle in the same plane cuts nothing; the walls that rise from it do.
  void cut_by(const Triangle& other);

  /// Gives a point inside each piece to `label`, and the pieces to `take`. Neighbours with one
  /// label are joined where that keeps them convex, and those labelled 0 are left out.
  void divide(const std::function<int(const Point&)>& label,
              const std::function<void(const Polygon&, int label)>& take) &&;

 private:
  using Segment = std::array<Point, 2>;
  struct Sides {
    std::vector<Segment> front, back;
  };
  static constexpr int kMixed = INT32_MIN;

  void add_cut(const Point& from, const Point& to);
  [[nodiscard]] Sides sort_cuts(const std::vector<Segment>& cuts, const Plane& plane) const;
  [[nodiscard]] Plane median_plane(const std::vector<Segment>& cuts) const;
  int divide(const Polygon& piece, std::vector<Segment> cuts, std::size_t depth);

  Triangle triangle_;
  Point normal_;
  std::array<Plane, 3> edges_;  ///< Upright on the triangle, and facing its inside.
  Eigen::AlignedBox3d reach_;
  double tolerance_;
  double least_width_;
  WorkLimit* work_;
  std::vector<Segment> cuts_;
  const std::function<int(const Point&)>* label_ = nullptr;
  const std::function<void(const Polygon&, int)>* take_ = nullptr;
};

}  // namespace shapedex::solids
