#pragma once

#include <Eigen/Geometry>

namespace shapedex::align {

using Vector = Eigen::Vector3d;
using Matrix = Eigen::Matrix3d;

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

  Vector operator()(const Vector& p) const { return scale * (rotation * p) + translation; }
  /// `first`, and then this one.
  Similarity operator*(const Similarity& first) const {
    return {rotation * first.rotation, scale * first.scale, (*this)(first.translation)};
  }
  [[nodiscard]] bool mirrors() const { return rotation.determinant() < 0; }
  [[nodiscard]] Similarity inverse() const {
    return taking(translation, Vector::Zero(), rotation.transpose(), 1 / scale);
  }
  [[nodiscard]] Eigen::Matrix4d matrix() const {
    Eigen::Matrix4d result = Eigen::Matrix4d::Identity();
    result.topLeftCorner<3, 3>() = scale * rotation;
    result.topRightCorner<3, 1>() = translation;
    return result;
  }
};

}  // namespace shapedex::align
