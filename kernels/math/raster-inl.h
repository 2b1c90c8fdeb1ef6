// Drawing a triangle into the layers of views.h. See formulas-inl.h.
//
// A pixel is a stretch of its row's centre line, and keeps the exact extremes of the surface over
// that stretch. Cutting a triangle up therefore changes nothing, and a wire marks every row that it
// crosses, however thin, short of rounding. Column c spans x from c to c + 1, and row r lies at
// y = r.

inline constexpr double kMiddleRow = (kViewSide - 1) / 2.0;

template <class T>
struct Matrix {
  Vec3<T> x, y, z;  ///< Rows.

  [[nodiscard]] SHAPEDEX_FORMULA Vec3<T> times(const Vec3<T>& v) const {
    return {dot(x, v), dot(y, v), dot(z, v)};
  }
  [[nodiscard]] SHAPEDEX_FORMULA Vec3<T> transposed_times(const Vec3<T>& v) const {
    return x * v.x + y * v.y + z * v.z;
  }
};

/// From nine values, `stride` apart.
template <class T>
SHAPEDEX_FORMULA Matrix<T> matrix_of(const float* values, std::size_t stride) {
  return {{T(values[0]), T(values[stride]), T(values[2 * stride])},
          {T(values[3 * stride]), T(values[4 * stride]), T(values[5 * stride])},
          {T(values[6 * stride]), T(values[7 * stride]), T(values[8 * stride])}};
}

template <class T>
SHAPEDEX_FORMULA Vec3<T> vector_of(const float* values) {
  return {T(values[0]), T(values[1]), T(values[2])};
}

/// The square of a triangle's least height, over that of `width`.
template <class T>
SHAPEDEX_FORMULA T squared_widths(const Triangle<T>& t, const T& width) {
  const Vec3<T> ab = t.b - t.a;
  const Vec3<T> bc = t.c - t.b;
  const Vec3<T> ca = t.a - t.c;
  const Vec3<T> normal = cross(ab, bc) * (T(1) / width);
  return dot(normal, normal) / maximum(dot(ab, ab), maximum(dot(bc, bc), dot(ca, ca)));
}

/// Of a point relative to the camera's centre.
template <class T>
SHAPEDEX_FORMULA Vec3<T> projected(const Matrix<T>& pixels, const Vec3<T>& point) {
  return pixels.times(point) + Vec3<T>{T(kViewSide / 2.0), T(kMiddleRow), T(0)};
}

template <class T>
struct Rows {
  T first, end;
};

/// Those that a projected triangle crosses.
template <class T>
SHAPEDEX_FORMULA Rows<T> rows_of(const Triangle<T>& t) {
  return {ceiling(maximum(minimum(t.a.y, minimum(t.b.y, t.c.y)), T(0))),
          ceiling(minimum(maximum(t.a.y, maximum(t.b.y, t.c.y)), T(kViewSide)))};
}

template <class T>
SHAPEDEX_FORMULA Vec3<T> if_less(const T& a, const T& b, const Vec3<T>& yes, const Vec3<T>& no) {
  return {if_less(a, b, yes.x, no.x), if_less(a, b, yes.y, no.y), if_less(a, b, yes.z, no.z)};
}

/// Where a triangle meets a row.
template <class T>
struct Span {
  T left, right, left_height, right_height, slope;
};

/// A projected triangle, ready to be cut into spans.
template <class T>
class Scan {
 public:
  SHAPEDEX_FORMULA explicit Scan(Triangle<T> t) {
    order(t.a, t.b);
    order(t.b, t.c);
    order(t.a, t.b);
    low_ = t.a;
    middle_ = t.b;
    whole_step_ = step(t.c - t.a);
    lower_step_ = step(t.b - t.a);
    upper_step_ = step(t.c - t.b);
  }

  [[nodiscard]] SHAPEDEX_FORMULA Span<T> at(const T& row) const {
    const Vec3<T> p = low_ + whole_step_ * (row - low_.y);
    const Vec3<T> q =
        middle_ + if_less(row, middle_.y, lower_step_, upper_step_) * (row - middle_.y);
    const Vec3<T> left = if_less(p.x, q.x, p, q);
    const Vec3<T> right = if_less(p.x, q.x, q, p);
    return {left.x, right.x, left.z, right.z,
            (right.z - left.z) / maximum(right.x - left.x, T(1e-20))};
  }

 private:
  static SHAPEDEX_FORMULA void order(Vec3<T>& lower, Vec3<T>& upper) {
    const Vec3<T> least = if_less(lower.y, upper.y, lower, upper);
    upper = if_less(lower.y, upper.y, upper, lower);
    lower = least;
  }

  static SHAPEDEX_FORMULA Vec3<T> step(const Vec3<T>& edge) {
    return edge * (T(1) / maximum(edge.y, T(1e-20)));
  }

  Vec3<T> low_, middle_, whole_step_, lower_step_, upper_step_;
};

/// From -reach to reach by golden-ratio steps, so that a few rows probe every depth. The two halves
/// of an image are opposite, as turning it over requires.
template <class T>
SHAPEDEX_FORMULA T probe_height(const T& row, const T& reach) {
  const T turns = (row - T(kMiddleRow)) * T(0.6180339887498949);
  return (ceiling(turns) - turns - T(0.5)) * (T(2) * reach);
}

template <class T>
struct Pixel {
  T layers[kLayers];
};

/// For a column from floor(left) to floor(right).
template <class T>
SHAPEDEX_FORMULA Pixel<T> drawn(const Span<T>& span, const T& column, const T& probe) {
  const T entering = span.left_height + maximum(column - span.left, T(0)) * span.slope;
  const T leaving = span.right_height - maximum(span.right - (column + T(1)), T(0)) * span.slope;
  const T front = T(kDepthBias) + maximum(entering, leaving);
  const T back = T(kDepthBias) - minimum(entering, leaving);
  return {{front, back, minimum(front - probe, back + probe)}};
}
