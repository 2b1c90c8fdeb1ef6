// The shape index of a vertex (Akgül et al. 2009, section 3.1.3), from Taubin's curvature tensor.
// It takes two sums over the fan of triangles around the vertex: normals first, then the tensor.
// Everything stays in the mesh's own axes, where edges are exact. See formulas-inl.h.

template <class T>
struct FanNormal {
  Vec3<T> sum;  ///< Of area-weighted normals, each turned away from the centre.
  T area;
};

template <class T>
SHAPEDEX_FORMULA FanNormal<T> operator+(const FanNormal<T>& a, const FanNormal<T>& b) {
  return {a.sum + b.sum, a.area + b.area};
}

/// What a triangle adds to each of its corners. A plane through the centre has no outside, so it
/// has no say in the normal.
template <class T>
SHAPEDEX_FORMULA FanNormal<T> fan_normal_term(const Frame<T>& frame, const Triangle<T>& t) {
  const Plane<T> plane = plane_of(frame, t);
  const T say = clamped(absolute(plane.offset) * T(1 / kCentreBlur) - T(1), 0, 1);
  return {plane.normal * copy_sign(plane.area * say, plane.offset), plane.area};
}

/// M = sum of w k t t' over edges of curvature k and tangent t, as its trace and the two numbers
/// left once the trace is taken out. `gain` is what a height of 1 on every edge would add.
template <class T>
struct FanTensor {
  T trace, cosine, sine, gain;
};

template <class T>
SHAPEDEX_FORMULA FanTensor<T> operator+(const FanTensor<T>& a, const FanTensor<T>& b) {
  return {a.trace + b.trace, a.cosine + b.cosine, a.sine + b.sine, a.gain + b.gain};
}

template <class T>
struct TangentBasis {
  Vec3<T> u, v, normal;
};

template <class T>
SHAPEDEX_FORMULA TangentBasis<T> tangent_basis(const Vec3<T>& normal_sum) {
  const Vec3<T> n = normal_sum * inverse_length(normal_sum);
  // The image of the x axis under the reflection that takes the farther pole to n: no branch.
  const T pole = copy_sign(T(1), n.z);
  const T k = n.x / (T(1) + absolute(n.z));
  const Vec3<T> u{T(1) - k * n.x, T(0) - k * n.y, T(0) - pole * n.x};
  return {u, cross(n, u), n};
}

template <class T>
SHAPEDEX_FORMULA FanTensor<T> edge_term(const TangentBasis<T>& basis, const Vec3<T>& edge,
                                        const T& weight) {
  const T squared_length = maximum(dot(edge, edge), T(1e-20));
  const T gain = T(2) * weight / squared_length;
  const T curvature = gain * dot(basis.normal, edge);
  const T u = dot(basis.u, edge);
  const T v = dot(basis.v, edge);
  // An edge along the normal has no tangent, so its direction fades out.
  const T scale = curvature / maximum(u * u + v * v, squared_length * T(1e-4));
  return {curvature, scale * (u * u - v * v), scale * (T(2) * u * v), gain};
}

/// What a triangle of this area adds to its corner `t.a`.
template <class T>
SHAPEDEX_FORMULA FanTensor<T> fan_tensor_term(const Vec3<T>& normal_sum, const Triangle<T>& t,
                                              const T& area) {
  const TangentBasis<T> basis = tangent_basis(normal_sum);
  return edge_term(basis, t.b - t.a, area) + edge_term(basis, t.c - t.a, area);
}

/// SI = 1/2 - arctan((k1 + k2) / |k1 - k2|) / pi, where k1 = 3 m1 - m2 and k2 = 3 m2 - m1 for the
/// eigenvalues m of M. It is 1 on a cap and 0 in a cup, and blends to 1/2 where the fan is flat.
template <class T>
SHAPEDEX_FORMULA T shape_index(const FanNormal<T>& normal, const FanTensor<T>& tensor,
                               const T& noise) {
  constexpr double kFlatBelow = 1;
  constexpr double kCurvedAbove = 4;
  const Vec3<T> heights =
      Vec3<T>{tensor.trace, tensor.cosine, tensor.sine} * (T(1) / maximum(tensor.gain, T(1e-20)));
  const T spread = square_root(heights.y * heights.y + heights.z * heights.z);
  const T angle = arctangent(heights.x / maximum(T(2) * spread, T(1e-20)));
  // Normals that cancel leave the tangent plane in doubt, in proportion.
  const T agreement = length(normal.sum) / maximum(normal.area, T(1e-20));
  const T relief = agreement * length(heights) / noise;
  const T curved = clamped((relief - T(kFlatBelow)) * T(1 / (kCurvedAbove - kFlatBelow)), 0, 1);
  return T(0.5) - curved * angle * T(1 / 3.14159265358979323846);
}
