#pragma once

#include <Eigen/Geometry>
#include <array>
#include <vector>

#include "host/align/vectors.h"

namespace shapedex::align {

using Vector = Eigen::Vector3d;
using Matrix = Eigen::Matrix3d;

/// Of a Vec3 or a mesh's point.
Vector vector_of(const auto& p) { return {p.x, p.y, p.z}; }
inline Vec3 vec3_of(const Vector& p) { return {p.x(), p.y(), p.z()}; }

inline std::vector<kernels::Point> rotated(std::vector<kernels::Point> points,
                                           const Matrix& rotation) {
  for (kernels::Point& p : points) {
    const Eigen::Vector3f q = (rotation * vector_of(p)).cast<float>();
    p = {q.x(), q.y(), q.z()};
  }
  return points;
}

inline std::array<std::array<double, 4>, 4> rows_of(const Eigen::Matrix4d& matrix) {
  std::array<std::array<double, 4>, 4> rows{};
  for (int i = 0; i < 16; ++i) rows[i / 4][i % 4] = matrix(i / 4, i % 4);
  return rows;
}

/// Takes a point p to `scale * rotation * p + translation`.
struct Similarity {
  Matrix rotation = Matrix::Identity();  ///< Orthogonal; its determinant is -1 in a mirror.
  double scale = 1;
  Vector translation = Vector::Zero();

  /// The one with this rotation and scale that takes `from` to `to`.
  static Similarity taking(const Vector& from, const Vector& to, const Matrix& rotation,
                           double scale) {
    return {rotation, scale, to - scale * (rotation * from)};
  }

  static Similarity of_rows(const std::array<std::array<double, 4>, 4>& rows) {
    Eigen::Matrix<double, 3, 4> top;
    for (int i = 0; i < 12; ++i) top(i / 4, i % 4) = rows[i / 4][i % 4];
    const double scale = top.col(0).norm();
    return {top.leftCols<3>() / scale, scale, top.col(3)};
  }

  Vector operator()(const Vector& p) const { return scale * (rotation * p) + translation; }
  /// `first`, and then this one.
  Similarity operator*(const Similarity& first) const {
    return {rotation * first.rotation, scale * first.scale, (*this)(first.translation)};
  }
  [[nodiscard]] bool mirrors() const { return rotation.determinant() < 0; }
  [[nodiscard]] Similarity inverse() const {
    return taking(translation, Vector::Zero(), rotation.transpose(), 1 / scale);
  }
  /// With another scale, but taking `pivot` to the same place.
  [[nodiscard]] Similarity with_scale(double other, const Vector& pivot) const {
    return taking(pivot, (*this)(pivot), rotation, other);
  }
  [[nodiscard]] std::array<std::array<double, 4>, 4> rows() const { return rows_of(matrix()); }
  [[nodiscard]] Eigen::Matrix4d matrix() const {
    Eigen::Matrix4d result = Eigen::Matrix4d::Identity();
    result.topLeftCorner<3, 3>() = scale * rotation;
    result.topRightCorner<3, 1>() = translation;
    return result;
  }
};

}  // namespace shapedex::align
