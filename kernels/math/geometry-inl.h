// Vectors, triangles and the normalised frame. See formulas-inl.h.

template <class T>
struct Vec3 {
  T x, y, z;
};

template <class T>
SHAPEDEX_FORMULA Vec3<T> operator+(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class T>
SHAPEDEX_FORMULA Vec3<T> operator-(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

template <class T>
SHAPEDEX_FORMULA Vec3<T> operator*(const Vec3<T>& a, const T& factor) {
  return {a.x * factor, a.y * factor, a.z * factor};
}

template <class T>
SHAPEDEX_FORMULA T dot(const Vec3<T>& a, const Vec3<T>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
SHAPEDEX_FORMULA Vec3<T> cross(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
SHAPEDEX_FORMULA T clamped(const T& value, double low, double high) {
  return minimum(maximum(value, T(low)), T(high));
}

/// 1 / |v|, but at most 1 / `least`: a vector too short to have a direction fades to zero.
template <class T>
SHAPEDEX_FORMULA T inverse_length(const Vec3<T>& v, double least = 1e-18) {
  return inverse_root(maximum(dot(v, v), T(least * least)));
}

template <class T>
struct Triangle {
  Vec3<T> a, b, c;
};

/// Normal by winding, as long as the triangle's area.
template <class T>
SHAPEDEX_FORMULA Vec3<T> area_normal(const Triangle<T>& t) {
  return cross(t.b - t.a, t.c - t.a) * T(0.5);
}

template <class T>
SHAPEDEX_FORMULA T length(const Vec3<T>& v) {
  return square_root(dot(v, v));
}

/// A Pose in the number type of the formulas.
template <class T>
struct Frame {
  Vec3<T> centre, x_axis, y_axis, z_axis;
  T inverse_radius, inverse_area;
};

template <class T>
Frame<T> frame_of(const Pose& pose) {
  const auto& [centre, axes, radius, area] = pose;
  return {{T(centre[0]), T(centre[1]), T(centre[2])},
          {T(axes[0]), T(axes[1]), T(axes[2])},
          {T(axes[3]), T(axes[4]), T(axes[5])},
          {T(axes[6]), T(axes[7]), T(axes[8])},
          T(1 / radius),
          T(1 / area)};
}

template <class T>
SHAPEDEX_FORMULA Vec3<T> rotated(const Frame<T>& frame, const Vec3<T>& v) {
  return {dot(frame.x_axis, v), dot(frame.y_axis, v), dot(frame.z_axis, v)};
}

template <class T>
SHAPEDEX_FORMULA Triangle<T> posed(const Frame<T>& frame, const Triangle<T>& t) {
  return {rotated(frame, t.a - frame.centre) * frame.inverse_radius,
          rotated(frame, t.b - frame.centre) * frame.inverse_radius,
          rotated(frame, t.c - frame.centre) * frame.inverse_radius};
}

/// A triangle's plane in the mesh's own axes, with the normal by winding.
template <class T>
struct Plane {
  Vec3<T> normal;
  T area;
  T offset;  ///< Signed distance from the centre, in mean radii.
};

template <class T>
SHAPEDEX_FORMULA Plane<T> plane_of(const Frame<T>& frame, const Triangle<T>& t) {
  const Vec3<T> scaled = area_normal(t);
  const Vec3<T> normal = scaled * inverse_length(scaled);
  const Vec3<T> barycentre = (t.a + t.b + t.c) * T(1.0 / 3);
  return {normal, dot(scaled, normal),
          dot(barycentre - frame.centre, normal) * frame.inverse_radius};
}

/// Within this many mean radii of the centre, which side of it something lies on is rounding noise.
inline constexpr double kCentreBlur = 1e-3;
