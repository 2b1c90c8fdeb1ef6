// The formulas for float and double, on the host and in CUDA kernels.
#pragma once

#include <cmath>

#include "kernels/math/portable.h"
#include "kernels/mesh_view.h"
#include "kernels/pose.h"
#include "kernels/sources.h"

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

#include "kernels/math/formulas-inl.h"

template <class T>
SHAPEDEX_FORMULA Triangle<T> triangle_at(const Point* vertices, Face face) {
  const Point a = vertices[face.a];
  const Point b = vertices[face.b];
  const Point c = vertices[face.c];
  return {{a.x, a.y, a.z}, {b.x, b.y, b.z}, {c.x, c.y, c.z}};
}

}  // namespace shapedex::kernels::math
