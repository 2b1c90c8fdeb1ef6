// Statements about every point of a face, rather than about samples.
//
// The distance to one triangle is convex, so over a flat convex cell it is greatest at a corner. A
// cell whose corners are all near one triangle is therefore near it everywhere. Any other cell is
// cut, along that triangle's edges if it overhangs them, and its pieces are tried in turn.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "host/align/face_tree.h"

namespace shapedex::align {

/// A convex piece of a face.
class Cell {
 public:
  /// A triangle, with how far it is from a point inside the cell and how far it may be.
  struct Cover {
    Triangle triangle;
    double distance, allowed;
  };

  explicit Cell(const Triangle& face) : all_{face.a, face.b, face.c}, count_(3) {}

  [[nodiscard]] std::span<const Vec3> corners() const { return std::span(all_).first(count_); }
  [[nodiscard]] Vec3 middle() const;
  [[nodiscard]] double diameter() const;

  /// Moves to `rest` what overhangs the cover, whose distance is that of `middle`. Returns the
  /// farthest corner if what is left is still not covered.
  std::optional<Vec3> trim(const Vec3& middle, const Cover& cover, std::vector<Cell>& rest);
  void halve_into(std::vector<Cell>& rest) const;

 private:
  static constexpr int kMostCorners = 8;

  /// The points p with dot(normal, p) = offset.
  struct Plane {
    Vec3 normal;
    double offset;
  };

  Cell() = default;
  void add(const Vec3& corner) { all_[count_++] = corner; }
  Cell cut(const Plane& plane);
  [[nodiscard]] Plane halving_plane() const;
  [[nodiscard]] std::optional<Plane> overhang(const Vec3& middle, const Cover& cover) const;

  std::array<Vec3, kMostCorners> all_;
  int count_ = 0;
};

}  // namespace shapedex::align
