// The formulas of shape contexts that run over many samples at once. See formulas-inl.h; these
// also need `above(a, b)`, which is 1 where a > b and 0 elsewhere.
//
// They use only correctly rounded operations, and whatever includes them is compiled without fused
// multiply-adds, so every device puts a point in the same bin and rounds a cost the same way.

/// A sample, in mean radii, and the axes of its histogram.
template <class T>
struct Viewpoint {
  Vec3<T> place;
  Vec3<T> axes[3];
};

/// The bin of an offset that is given in the histogram's axes. Comparing squares with their signs
/// takes the place of roots and arctangents.
template <class T>
SHAPEDEX_FORMULA T bin_of(const contexts::Bins& bins, const Vec3<T>& offset) {
  const T off_axis = offset.y * offset.y + offset.z * offset.z;
  const T squared = offset.x * offset.x + off_axis;
  T bin(0.0);
  for (unsigned i = 0; i + 1 < bins.shells; ++i) {
    bin = bin + above(squared, T(bins.squared_radii[i]));
  }
  bin = bin * T(bins.bands);
  const T along = offset.x * absolute(offset.x);
  for (unsigned i = 0; i + 1 < bins.bands; ++i) {
    bin = bin + above(T(bins.band_cosines[i]) * squared, along);
  }
  const T across = offset.y * absolute(offset.y);
  T turn(0.0);
  for (unsigned i = 0; i < bins.sectors / 2; ++i) {
    turn = turn + above(T(bins.sector_cosines[i]) * off_axis, across);
  }
  const T backwards = above(T(0.0), offset.z) * above(turn, T(0.0));
  return bin * T(bins.sectors) + turn + backwards * (T(bins.sectors) - turn - turn);
}

template <class T>
SHAPEDEX_FORMULA T bin_seen_from(const contexts::Bins& bins, const Viewpoint<T>& from,
                                 const Vec3<T>& point) {
  const Vec3<T> offset = point - from.place;
  if (bins.frame == contexts::Frame::kModel) return bin_of(bins, offset);
  return bin_of(bins, Vec3<T>{dot(offset, from.axes[0]), dot(offset, from.axes[1]),
                              dot(offset, from.axes[2])});
}

/// Equation 4, over three axes, and with N the sum of the weights so that it is at most 1.
template <class T>
SHAPEDEX_FORMULA T appearance_term(const contexts::Weights& w, const Viewpoint<T>& p,
                                   const Viewpoint<T>& q) {
  T sum(0.0);
  float weights = 0;
  for (int k = 0; k < 3; ++k) {
    const T apart = T(1.0) - dot(p.axes[k], q.axes[k]);
    sum = sum + T(w.alpha[k] * w.beta[k]) * (apart * apart);
    weights += w.alpha[k] * w.beta[k];
  }
  return sum * T(0.25F / weights);
}

/// Equation 5, and at most 1 like the other terms.
template <class T>
SHAPEDEX_FORMULA T position_term(const contexts::Weights& w, const Vec3<T>& p, const Vec3<T>& q) {
  const Vec3<T> apart{T(w.alpha[0]) * p.x - T(w.beta[0]) * q.x,
                      T(w.alpha[1]) * p.y - T(w.beta[1]) * q.y,
                      T(w.alpha[2]) * p.z - T(w.beta[2]) * q.z};
  return minimum(dot(apart, apart), T(1.0));
}

/// Equation 6 as a cost, ready to be truncated. The shape term, equation 3, is the part of `whole`
/// that two histograms do not share: see `shared_mass`.
template <class T>
SHAPEDEX_FORMULA T local_cost(const contexts::Weights& w, const T& shared, float whole,
                              const Viewpoint<T>& p, const Viewpoint<T>& q) {
  T cost = maximum(T(whole) - shared, T(0.0)) * T(w.gamma[0] / whole);
  if (w.gamma[1] > 0) cost = cost + T(w.gamma[1]) * appearance_term(w, p, q);
  if (w.gamma[2] > 0) cost = cost + T(w.gamma[2]) * position_term(w, p.place, q.place);
  return cost * T(contexts::kFullCost) + T(0.5);
}
