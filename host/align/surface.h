#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "host/align/face_tree.h"
#include "host/align/similarity.h"
#include "host/mesh/prepare.h"

namespace shapedex::align {

/// A mesh made ready for alignment and for exact distances. Every point and length here is in the
/// coordinates of the mesh's file. It is immutable, keeps its own copy of the mesh, and numbers the
/// faces in an order of its own, in which neighbours in number are mostly neighbours in space.
class Surface {
 public:
  static constexpr std::size_t kSamples = 512;

  struct Nearest {
    Vector point;
    double distance;
    std::uint32_t face;
  };

  explicit Surface(const PreparedMesh& mesh);

  [[nodiscard]] std::size_t vertex_count() const { return tree_.mesh().vertices.size(); }
  [[nodiscard]] std::size_t face_count() const { return tree_.mesh().faces.size(); }
  [[nodiscard]] Vector vertex(std::size_t number) const;
  [[nodiscard]] std::array<Vector, 3> corners(std::uint32_t face) const;

  /// The surface's nearest point. A `hint` near the answer, such as the face that was found for a
  /// point close by, saves time. The search settles for any point within `enough`, which is much
  /// quicker when only the largest of many distances matters.
  [[nodiscard]] Nearest nearest(const Vector& point, std::uint32_t hint = 0,
                                double enough = 0) const;
  [[nodiscard]] Nearest nearest_on_face(const Vector& point, std::uint32_t face) const;

  /// For many queries in a row: the tree, and what takes its coordinates to the file's.
  [[nodiscard]] const FaceTree& tree() const { return tree_; }
  [[nodiscard]] Similarity placement() const { return {Matrix::Identity(), unit_, origin_}; }

  /// These four are integrals over the area, so that tessellation does not move them.
  [[nodiscard]] const Vector& centre() const { return centre_; }
  [[nodiscard]] const Matrix& axes() const { return axes_; }  ///< Rows, by falling variance.
  [[nodiscard]] const Vector& variances() const { return variances_; }
  [[nodiscard]] double rms_radius() const { return std::sqrt(variances_.sum()); }

  /// `kSamples` points by area. The first 2^n of them are evenly spread too.
  [[nodiscard]] std::span<const Vector> samples() const { return samples_; }
  /// The outermost vertices in a few directions.
  [[nodiscard]] std::span<const Vector> extremes() const { return extremes_; }

 private:
  [[nodiscard]] Vector in_file(const FaceTree::Vec3& point) const;
  [[nodiscard]] Nearest in_file(const FaceTree::Foot& foot) const;
  [[nodiscard]] FaceTree::Vec3 in_tree(const Vector& point) const;
  void find_axes();
  void find_samples();
  void find_extremes();

  FaceTree tree_;
  Vector origin_;
  double unit_;
  Vector centre_;
  Matrix axes_;
  Vector variances_;
  std::vector<Vector> samples_;
  std::vector<Vector> extremes_;
};

}  // namespace shapedex::align
