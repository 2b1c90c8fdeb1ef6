// The features of one sample of the visible surface, from its 3 x 3 pixels. Each varies
// continuously with the depths, so rounding cannot tip one. See formulas-inl.h.

/// What is read of the images at a sample.
enum Tap : int {
  kTapCentre = 4,  // The first nine are the sample's own layer, row by row.
  kTapOpposite = 9,
  kTapProbe,
  kTapColumn,
  kTapRow,
  kTapSide,  // 1 for the front, -1 for the back.
  kTapLevel,
  kTapCount
};

/// Writes `taps[tap * stride]`.
template <class Number>
SHAPEDEX_FORMULA void read_taps(const Number* images, const Place& place, Number* taps,
                                std::size_t stride) {
  const auto [view, row, layer, column] = place;
  const Number* pixel = images + (view * kViewFloats + row * kRowFloats + column);
  const auto at = [pixel](int in_layer, int dx, int dy) {
    return pixel[in_layer * kViewSide + dy * kRowFloats + dx];
  };
  SHAPEDEX_UNROLL
  for (int i = 0; i < 9; ++i) taps[i * stride] = at(layer, i % 3 - 1, i / 3 - 1);
  taps[kTapOpposite * stride] = at(kFront + kBack - layer, 0, 0);
  taps[kTapProbe * stride] = at(kProbe, 0, 0);
  taps[kTapColumn * stride] = static_cast<Number>(column);
  taps[kTapRow * stride] = static_cast<Number>(row);
  taps[kTapSide * stride] = static_cast<Number>(1 - 2 * layer);
  taps[kTapLevel * stride] = static_cast<Number>(place.dither_level());
}

/// A central difference that leans to the smoother side, so that a step beside a pixel does not
/// tilt it. Between two steps, as on a wire, it fades to 0.
template <class T>
SHAPEDEX_FORMULA T gentle_slope(const T& rise_before, const T& rise_after) {
  const T before = T(1) / (T(1) + rise_before * rise_before);
  const T after = T(1) / (T(1) + rise_after * rise_after);
  return (rise_after * after * after - rise_before * before * before) /
         (before * before + after * after + T(1e-5));
}

template <class T>
SHAPEDEX_FORMULA Vec3<T> vector_in(const T* columns, Column first) {
  return {columns[first], columns[first + 1], columns[first + 2]};
}

template <class T>
SHAPEDEX_FORMULA void set_vector(T* columns, Column first, const Vec3<T>& v) {
  columns[first] = v.x;
  columns[first + 1] = v.y;
  columns[first + 2] = v.z;
}

/// Sets the outline, the convexity and the elongation from the eight neighbours' rises.
template <class T>
SHAPEDEX_FORMULA void add_ring_features(const Matrix<T>& view, const T* rises, T* columns) {
  // A fall steeper than this is, more and more, an edge with something else behind it.
  constexpr double kOutlineFrom = 2;
  constexpr double kOutlineFull = 4.5;
  constexpr double kDiagonal = 0.7071067811865476;
  const T zero(0);
  Vec3<T> outline{zero, zero, zero};
  T mean = zero;
  Complex<T> second_harmonic{zero, zero};
  SHAPEDEX_UNROLL
  for (int i = 0; i < 9; ++i) {
    const int dx = i % 3 - 1;
    const int dy = i / 3 - 1;
    if (i == kTapCentre) continue;
    const double nearness = dx * dy == 0 ? 1 : kDiagonal;
    const T slope = rises[i] * T(nearness);
    const T edge = clamped((T(-kOutlineFrom) - slope) * T(1 / (kOutlineFull - kOutlineFrom)), 0, 1);
    outline = outline + Vec3<T>{T(dx * nearness), T(dy * nearness), zero} * edge;
    const T elevation = slope * inverse_root(T(1) + slope * slope);  // As a sine.
    mean = mean + elevation;
    second_harmonic = {second_harmonic.real + T(dx * dx - dy * dy) * elevation,
                       second_harmonic.imaginary + T(dx * dy) * elevation};
  }
  set_vector(columns, kOutlineX, view.transposed_times(outline));
  columns[kOutlineWeight] = columns[kWeight] * length(outline);
  columns[kConvexity] = mean * T(-1.0 / 8);
  columns[kElongation] =
      length(Vec3<T>{second_harmonic.real, second_harmonic.imaginary, zero}) * T(0.25);
}

/// Sets all columns but R, in the principal frame and in pixels. Those that it lacks become 0.
template <class T>
SHAPEDEX_FORMULA void sample_columns(const Matrix<T>& view, const Sampling& sampling,
                                     float probe_reach, const T* taps, T* columns) {
  // A speck far along the line of sight must not decide the samples' variances.
  constexpr double kFarthest = 0.75 * kViewSide;
  const T zero(0);
  T rises[9];
  SHAPEDEX_UNROLL
  for (int i = 0; i < 9; ++i) rises[i] = taps[i] - taps[kTapCentre];
  SHAPEDEX_UNROLL
  for (int column = 0; column < kColumnCount; ++column) columns[column] = zero;

  const T side = taps[kTapSide];
  const T height = clamped(taps[kTapCentre] - T(kDepthBias), -kFarthest, kFarthest);
  const T opposite = clamped(taps[kTapOpposite] - T(kDepthBias), -kFarthest, kFarthest);
  set_vector(columns, kPX,
             view.transposed_times(
                 {taps[kTapColumn] - T(kMiddleRow), taps[kTapRow] - T(kMiddleRow), height * side}));
  set_vector(columns, kNhatX,
             view.transposed_times({zero - gentle_slope(rises[3], rises[5]),
                                    zero - gentle_slope(rises[1], rises[7]), side}));
  columns[kWeight] = clamped(T(sampling.level) - taps[kTapLevel], 0, 1);
  add_ring_features(view, rises, columns);

  // Square roots give thin parts their share of the bins.
  columns[kThickness] = square_root(maximum(height + opposite, zero) * T(sampling.inverse_size));
  // By how much some hidden surface is nearer to the probe than the two outer ones are.
  const T probe = probe_height(taps[kTapRow], T(probe_reach)) * side;
  const T lead =
      minimum(height - probe, opposite + probe) + minimum(taps[kTapProbe] - T(kDepthBias), zero);
  columns[kInterior] = maximum(lead, zero) * T(sampling.inverse_size);
}

/// Adds to Moments, with the weight in place of the area.
template <class T>
SHAPEDEX_FORMULA void add_sample_moments(const Vec3<T>& p, const T& weight, T* sums) {
  const Vec3<T> w = p * weight;
  const T terms[] = {weight,    w.x,       w.y,       w.z,       w.x * p.x,
                     w.x * p.y, w.x * p.z, w.y * p.y, w.y * p.z, w.z * p.z};
  SHAPEDEX_UNROLL
  for (int i = 0; i < 10; ++i) sums[i] = sums[i] + terms[i];
}

/// Takes what `sample_columns` gave to a pose, and sets R.
template <class T>
SHAPEDEX_FORMULA void stretch_columns(const Stretch& stretch, T* columns) {
  const Vec3<T> centred = vector_in(columns, kPX) - vector_of<T>(stretch.centre);
  columns[kR] = length(centred) * T(stretch.inverse_radius);
  set_vector(columns, kPX, matrix_of<T>(stretch.positions, 1).times(centred));
  const Matrix<T> normals = matrix_of<T>(stretch.normals, 1);
  const Vec3<T> normal = normals.times(vector_in(columns, kNhatX));
  const Vec3<T> outline = normals.times(vector_in(columns, kOutlineX));
  set_vector(columns, kNhatX, normal * inverse_length(normal));
  set_vector(columns, kOutlineX, outline * inverse_length(outline));
  columns[kWeight] = columns[kWeight] * T(stretch.inverse_weight);
  columns[kOutlineWeight] = columns[kOutlineWeight] * T(stretch.inverse_weight);
}
