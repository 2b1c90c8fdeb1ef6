// One surface laid on another, and seen in the coordinates of the other's tree.
#pragma once

#include <optional>

#include "host/align/cells.h"
#include "host/align/icp.h"

namespace shapedex::align {

class DirectedOverlay {
 public:
  /// From the source onto the target, or else the other way.
  DirectedOverlay(const Surface& target, const Surface& source, const Similarity& transform,
                  bool of_source);

  [[nodiscard]] const Surface& from() const { return from_; }
  [[nodiscard]] const FaceTree& onto() const { return onto_.tree(); }
  /// The length in the target's file of a unit here.
  [[nodiscard]] double unit() const { return to_target_.scale; }

  [[nodiscard]] Vec3 vertex(std::uint32_t number) const;
  [[nodiscard]] Triangle face(std::uint32_t number) const;
  [[nodiscard]] Vec3 of_file_point(const Vector& point) const;
  [[nodiscard]] Vector in_target(const Vec3& point) const;
  [[nodiscard]] Probe probe_at(const Vec3& point) const;

  /// Settles for any point within `enough`. It is quickest for a point near the last one.
  FaceTree::Foot nearest(const Vec3& point, double enough, double reach = kAnyReach);

  /// Whether searches have been visiting much of the other mesh, as where its faces are stacked.
  [[nodiscard]] bool is_in_a_stack() const;
  /// Once searches have taken long: the farthest that the face lies from the other mesh's most
  /// similar one.
  std::optional<double> distance_to_counterpart(const Triangle& face);

  /// A triangle that explains a point of this face, with some room to spare: by meshing and
  /// rounding, the point may be that far from it.
  std::optional<Cell::Cover> cover_of(const Vec3& point, std::uint32_t face);
  /// The same, as if all faces were flat.
  std::optional<Cell::Cover> flat_cover_of(const Vec3& point);
  [[nodiscard]] double allowance_between(std::uint32_t face, std::uint32_t other) const;
  /// What is allowed between two flat faces.
  [[nodiscard]] double rounding() const;
  /// Stricter than `cover_of`, since most corners lie on the true surface. On a chord, and never
  /// beyond the chord's own allowance, it may be `spare` farther off.
  bool explains_corner(std::uint32_t number, double spare = 0);

 private:
  const Surface& from_;
  const Surface& onto_;
  bool of_source_;
  Similarity between_trees_, back_, to_target_;
  std::uint32_t hint_ = 0;
  std::size_t steps_ = 0, searches_ = 0;
  std::optional<FaceTree> keys_;  // Of the faces of `onto_`, once searches have taken long.
};

}  // namespace shapedex::align
