// The formulas for float and double, on the host and in CUDA kernels.
#pragma once

#include <cmath>
#include <type_traits>

#include "kernels/mesh_view.h"
#include "kernels/portable.h"
#include "kernels/pose.h"
#include "kernels/sources.h"
#include "kernels/views.h"

namespace shapedex::kernels::math {

template <class T>
SHAPEDEX_FORMULA T minimum(T a, T b) {
  return std::fmin(a, b);
}

template <class T>
SHAPEDEX_FORMULA T maximum(T a, T b) {
  return std::fmax(a, b);
}

template <class T>
SHAPEDEX_FORMULA T absolute(T a) {
  return std::fabs(a);
}

template <class T>
SHAPEDEX_FORMULA T square_root(T a) {
  return std::sqrt(a);
}

template <class T>
SHAPEDEX_FORMULA T inverse_root(T a) {
#ifdef __CUDA_ARCH__
  return rsqrt(a);
#else
  return 1 / std::sqrt(a);
#endif
}

template <class T>
SHAPEDEX_FORMULA T arctangent(T a) {
  return std::atan(a);
}

template <class T>
SHAPEDEX_FORMULA T copy_sign(T magnitude, T sign) {
  return std::copysign(magnitude, sign);
}

template <class T>
SHAPEDEX_FORMULA T ceiling(T a) {
  return std::ceil(a);
}

template <class T>
SHAPEDEX_FORMULA T if_less(T a, T b, T yes, T no) {
  return a < b ? yes : no;
}

#include "kernels/math/formulas-inl.h"

template <class T>
SHAPEDEX_FORMULA Triangle<T> triangle_at(const Point* vertices, Face face) {
  const Point a = vertices[face.a];
  const Point b = vertices[face.b];
  const Point c = vertices[face.c];
  return {{a.x, a.y, a.z}, {b.x, b.y, b.z}, {c.x, c.y, c.z}};
}

/// Calls `keep_greatest(row, column, pixel)` for all that a triangle covers in one view. Several
/// callers may take its rows by turns.
template <class T, class KeepGreatest>
SHAPEDEX_FORMULA void draw_triangle(const Camera& camera, int view, const Triangle<T>& t,
                                    const KeepGreatest& keep_greatest, int turn = 0,
                                    int turns = 1) {
  const Matrix<T> pixels = matrix_of<T>(&camera.pixels.values[0][view], kViews);
  const Vec3<T> centre = vector_of<T>(camera.centre);
  const Triangle<T> seen{projected(pixels, t.a - centre), projected(pixels, t.b - centre),
                         projected(pixels, t.c - centre)};
  const auto [first_row, end_row] = rows_of(seen);
  if (!(first_row + T(turn) < end_row) || squared_widths(t, T(camera.least_width)) < 1) return;
  const Scan<T> scan(seen);
  for (int row = static_cast<int>(first_row) + turn; row < static_cast<int>(end_row);
       row += turns) {
    const Span<T> span = scan.at(T(row));
    const T probe = probe_height(T(row), T(camera.probe_reach));
    for (int column = static_cast<int>(clamped(span.left, 0, kViewSide));
         column < kViewSide && T(column) <= span.right; ++column) {
      keep_greatest(row, column, drawn(span, T(column), probe));
    }
  }
}

}  // namespace shapedex::kernels::math
