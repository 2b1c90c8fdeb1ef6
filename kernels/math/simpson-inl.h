// Local features, averaged over a triangle (Akgül et al. 2009, sections 3.1 and 3.2).
// See formulas-inl.h.

/// Calls `integrand.add(point, weight)` at Simpson's nine points. The weights sum to 1.
template <class T, class Integrand>
SHAPEDEX_FORMULA void simpson(const Triangle<T>& t, Integrand& integrand) {
  const T corner(1.0 / 27);
  const T inner(4.0 / 27);
  const T half(0.5);
  const Vec3<T> ab = (t.a + t.b) * half;
  const Vec3<T> bc = (t.b + t.c) * half;
  const Vec3<T> ca = (t.c + t.a) * half;
  integrand.add(t.a, corner);
  integrand.add(t.b, corner);
  integrand.add(t.c, corner);
  integrand.add(ab, inner);
  integrand.add(bc, inner);
  integrand.add(ca, inner);
  integrand.add((t.a + bc) * half, inner);
  integrand.add((t.b + ca) * half, inner);
  integrand.add((t.c + ab) * half, inner);
}

/// Means of |p|, p / |p| and 1 / |p|.
template <class T>
struct RadialMeans {
  T radius;
  Vec3<T> direction;
  T inverse_radius;

  // A point can fall on the centre: a rectangle's diagonal has its midpoint there.
  SHAPEDEX_FORMULA void add(const Vec3<T>& point, const T& weight) {
    const T weight_over_radius = weight * inverse_length(point, kCentreBlur);
    radius = radius + dot(point, point) * weight_over_radius;
    direction = direction + point * weight_over_radius;
    inverse_radius = inverse_radius + weight_over_radius;
  }
};

/// One triangle's observation, with its normal turned away from the centre. A plane through the
/// centre faces neither way: up to half of its weight goes to a copy with the normal flipped.
template <class T>
struct Source {
  T columns[kTriangleColumns];
  T flipped_weight;
};

template <class T>
SHAPEDEX_FORMULA Source<T> triangle_source(const Frame<T>& frame, const Triangle<T>& t,
                                           const T& shape_index_sum) {
  // Directions around the centre can cancel, and what is left of them is noise.
  constexpr double kLeastMeanDirection = 1e-2;
  const T zero(0);
  RadialMeans<T> mean{zero, {zero, zero, zero}, zero};
  simpson(posed(frame, t), mean);
  const Vec3<T> radial = mean.direction * inverse_length(mean.direction, kLeastMeanDirection);

  const Plane<T> plane = plane_of(frame, t);
  const Vec3<T> normal = rotated(frame, plane.normal) * copy_sign(T(1), plane.offset);
  const T distance = absolute(plane.offset);
  const T weight = plane.area * frame.inverse_area;
  const T flipped_weight = weight * maximum(T(0.5) - distance * T(0.5 / kCentreBlur), zero);
  // A = |<p, n>| / |p|, and <p, n> is the same all over the triangle.
  const T alignment = distance * mean.inverse_radius;
  return {{mean.radius, radial.x, radial.y, radial.z, normal.x, normal.y, normal.z, alignment,
           distance, shape_index_sum * T(1.0 / 3), weight - flipped_weight},
          flipped_weight};
}

/// A column of a source's flipped copy, from that column of the source.
template <class T>
SHAPEDEX_FORMULA T flipped_column(int column, const T& value, const T& flipped_weight) {
  if (column == kWeight) return flipped_weight;
  return column >= kNhatX && column <= kNhatZ ? T(0) - value : value;
}
