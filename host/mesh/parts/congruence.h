#pragma once

#include <Eigen/Core>
#include <vector>

#include "host/mesh/prepare.h"

namespace shapedex {

/// Tells whether a mesh is a copy of another, moved and turned but not mirrored or scaled. Both
/// must have the same vertices, in any order, to within the rounding of the file.
class RigidShape {
 public:
  explicit RigidShape(const PreparedMesh& mesh);

  /// Takes time near linear in the vertices. The rare pair that would take longer counts as unlike.
  [[nodiscard]] bool is_copy(const RigidShape& other);

  /// Whether the two are alike by what is known without making either a RigidShape.
  static bool may_be_copies(const PreparedMesh& a, const PreparedMesh& b);

 private:
  void choose_anchors();
  [[nodiscard]] bool has_vertex_near(const Eigen::Vector3d& point, double tolerance) const;

  double tolerance_;
  // In the file's unit, from the mean of the vertices.
  std::vector<Eigen::Vector3d> vertices_;  ///< Nearest first.
  std::vector<double> radii_;
  Eigen::Vector3d centre_of_area_;

  // Made when first needed.
  std::size_t first_anchor_ = 0;
  std::size_t second_anchor_ = 0;
  std::vector<std::pair<double, std::uint32_t>> by_height_;
};

}  // namespace shapedex
