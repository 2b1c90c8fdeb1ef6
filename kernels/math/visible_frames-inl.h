// One triangle's share of the sums in visible_frames.h, all of them exact. See formulas-inl.h.

template <class T>
SHAPEDEX_FORMULA void add_axis_sums(const Frame<T>& pose, const Triangle<T>& triangle, T* sums) {
  const Plane<T> plane = plane_of(pose, triangle);
  const auto [a, b, c] = posed(pose, triangle);
  const Vec3<T> s = a + b + c;
  const T twelfth = plane.area * T(1.0 / 12);
  sums[0] = sums[0] + twelfth * (a.x * a.x + b.x * b.x + c.x * c.x + s.x * s.x);
  sums[1] = sums[1] + twelfth * (a.y * a.y + b.y * b.y + c.y * c.y + s.y * s.y);
  sums[2] = sums[2] + twelfth * (a.z * a.z + b.z * b.z + c.z * c.z + s.z * s.z);

  const auto [x, y, z] = rotated(pose, plane.normal);
  const T q[] = {x * x, y * y, z * z, x * y, x * z, y * z};
  T* sum = sums + 3;
  SHAPEDEX_UNROLL
  for (int i = 0; i < 6; ++i) {
    const T weighted = q[i] * plane.area;
    SHAPEDEX_UNROLL
    for (int j = i; j < 6; ++j, ++sum) *sum = *sum + weighted * q[j];
  }
}

template <class T>
struct Complex {
  T real, imaginary;

  /// Becomes itself times (x + iy), plus `addend`.
  SHAPEDEX_FORMULA void multiply_add(const Vec3<T>& by, const Complex& addend) {
    *this = {real * by.x + (addend.real - imaginary * by.y),
             real * by.y + (addend.imaginary + imaginary * by.x)};
  }
};

/// The mean of w^m over a triangle is 2 / ((m + 1)(m + 2)) times the sum of all products of m of
/// its corners. That sum is built up over one corner, then two, then three.
template <class T>
SHAPEDEX_FORMULA void add_harmonics(const Frame<T>& axial_pose, const Triangle<T>& triangle,
                                    T* sums) {
  const T area = length(area_normal(triangle));
  const Triangle<T> t = posed(axial_pose, triangle);
  const Complex<T> zero{T(0), T(0)};
  Complex<T> of_one{area, T(0)};
  Complex<T> of_two = of_one;
  Complex<T> of_three = of_one;
#ifdef __CUDA_ARCH__
#pragma unroll  // Or the sums would leave the registers.
#endif
  for (int m = 0; m < 2 * kHarmonicOrders; m += 2) {
    of_one.multiply_add(t.a, zero);
    of_two.multiply_add(t.b, of_one);
    of_three.multiply_add(t.c, of_two);
    sums[m] = sums[m] + of_three.real;
    sums[m + 1] = sums[m + 1] + of_three.imaginary;
  }
}

/// Whichever formula makes `Sums`.
template <class Sums, class T>
SHAPEDEX_FORMULA void add_posed_terms(const Frame<T>& frame, const Triangle<T>& t, T* sums) {
  if constexpr (std::is_same_v<Sums, Extents>) add_extents(frame, t, sums);
  if constexpr (std::is_same_v<Sums, AxisSums>) add_axis_sums(frame, t, sums);
  if constexpr (std::is_same_v<Sums, Harmonics>) add_harmonics(frame, t, sums);
}
