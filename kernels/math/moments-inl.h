// One triangle's share of the sums in pose.h. See formulas-inl.h.

/// Exact: the integral of p p' is area * (a a' + b b' + c c' + s s') / 12, with s = a + b + c.
template <class T>
SHAPEDEX_FORMULA void add_moments(const Triangle<T>& t, T* sums) {
  const T area = length(area_normal(t));
  const Vec3<T> s = t.a + t.b + t.c;
  const Vec3<T> first = s * (area * T(1.0 / 3));
  const Vec3<T> x = t.a * t.a.x + t.b * t.b.x + t.c * t.c.x + s * s.x;
  const Vec3<T> y = t.a * t.a.y + t.b * t.b.y + t.c * t.c.y + s * s.y;
  const Vec3<T> z = t.a * t.a.z + t.b * t.b.z + t.c * t.c.z + s * s.z;
  const T twelfth = area * T(1.0 / 12);
  const T terms[] = {area,          first.x,       first.y,       first.z,       x.x * twelfth,
                     x.y * twelfth, x.z * twelfth, y.y * twelfth, y.z * twelfth, z.z * twelfth};
  for (int i = 0; i < 10; ++i) sums[i] = sums[i] + terms[i];
}

template <class T>
struct ExtentIntegrand {
  T area;
  T* sums;

  SHAPEDEX_FORMULA void add(const Vec3<T>& p, const T& weight) {
    const T share = area * weight;
    sums[0] = sums[0] + share * length(p);
    sums[1] = sums[1] + share * (p.x * absolute(p.x));
    sums[2] = sums[2] + share * (p.y * absolute(p.y));
    sums[3] = sums[3] + share * (p.z * absolute(p.z));
  }
};

template <class T>
SHAPEDEX_FORMULA void add_extents(const Frame<T>& principal, const Triangle<T>& t, T* sums) {
  ExtentIntegrand<T> integrand{length(area_normal(t)), sums};
  simpson(posed(principal, t), integrand);
}
