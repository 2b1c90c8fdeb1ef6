// The code of one pose from its Gaussian sums: see code::Basis. Bound by reading the matrix of an
// invariant channel from the last-level cache. See code_kernels.cpp.

using FloatTag = hn::ScalableTag<float>;
inline constexpr std::size_t kFloatLanes = hn::MaxLanes(FloatTag());

/// Fills `folded[kind][column]` for one axis.
inline void fold_orbits(const std::uint16_t* orbits, std::size_t columns, const float* centred,
                        float* folded) {
  for (std::size_t signs = 0; signs < code::kKinds; ++signs, orbits += 2 * columns) {
    for (std::size_t column = 0; column < columns; ++column)
      folded[signs * columns + column] =
          centred[orbits[column]] + centred[orbits[columns + column]];
  }
  const FloatTag tag;
  for (std::size_t bit = 1; bit < code::kKinds; bit *= 2) {  // A Hadamard transform.
    for (std::size_t kind = 0; kind < code::kKinds; ++kind) {
      if ((kind & bit) != 0) continue;
      float* const even = folded + kind * columns;
      float* const odd = even + bit * columns;
      for (std::size_t column = 0; column < columns; column += kFloatLanes) {
        const auto a = hn::Load(tag, even + column);
        const auto b = hn::Load(tag, odd + column);
        hn::Store(hn::Add(a, b), tag, even + column);
        hn::Store(hn::Sub(a, b), tag, odd + column);
      }
    }
  }
}

template <std::size_t Rows>
SHAPEDEX_FORMULA void multiply_rows(const float* matrix, std::size_t columns, const float* vector,
                                    float* out) {
  const FloatTag tag;
  hn::Vec<FloatTag> sums[Rows];
  SHAPEDEX_UNROLL
  for (auto& sum : sums) sum = hn::Zero(tag);
  for (std::size_t column = 0; column < columns; column += kFloatLanes) {
    const auto values = hn::Load(tag, vector + column);
    SHAPEDEX_UNROLL
    for (std::size_t row = 0; row < Rows; ++row)
      sums[row] = hn::MulAdd(hn::LoadU(tag, matrix + row * columns + column), values, sums[row]);
  }
  SHAPEDEX_UNROLL
  for (std::size_t row = 0; row < Rows; ++row)
    out[row] = hn::GetLane(hn::SumOfLanes(tag, sums[row]));
}

inline void multiply(const code::Projection& projection, code::Range rows, const float* vector,
                     float* out) {
  constexpr std::size_t kRows = 4;
  const std::size_t columns = projection.columns();
  const float* const matrix = projection.matrix().data();
  std::size_t row = rows.begin;
  for (; row + kRows <= rows.end; row += kRows)
    multiply_rows<kRows>(matrix + row * columns, columns, vector, out + row);
  for (; row < rows.end; ++row)
    multiply_rows<1>(matrix + row * columns, columns, vector, out + row);
}

inline double total_of(const double* sums, std::size_t bins) {
  const hn::ScalableTag<double> tag;
  auto lanes = hn::Zero(tag);
  std::size_t bin = 0;
  for (; bin + hn::Lanes(tag) <= bins; bin += hn::Lanes(tag))
    lanes = hn::Add(lanes, hn::LoadU(tag, sums + bin));
  double total = hn::GetLane(hn::SumOfLanes(tag, lanes));
  for (; bin < bins; ++bin) total += sums[bin];
  return total;
}

inline void project_pose(const code::Projection& projection, const double* sums, std::int8_t* out) {
  const code::Basis& basis = projection.basis();
  const std::size_t bins = projection.bins();
  const std::size_t columns = projection.columns();
  const std::size_t triples = basis.sizes.all_triples();
  const std::size_t count = projection.pose_values();
  const double total = total_of(sums, bins);
  if (!(total >= kLeastMass)) {
    std::fill_n(out, count, 0);
    return;
  }

  thread_local Scratch<float> scratch;
  float* const folded = scratch.reserve(code::kKinds * columns + bins + count);
  float* const centred = triples > 0 ? folded + code::kKinds * columns : folded;
  float* const values = folded + code::kKinds * columns + bins;
  const double inverse = 1 / total;
  const float* const mean = basis.mean.data();
  for (std::size_t bin = 0; bin < bins; ++bin)
    centred[bin] = math::unit_root(sums[bin], inverse) - mean[bin];

  if (triples == 0) {
    std::fill(centred + bins, centred + columns, 0.0F);
    multiply(projection, {0, count}, centred, values);
  }
  for (std::size_t axis = 0; triples > 0 && axis < 3; ++axis) {
    fold_orbits(&projection.orbits()[axis * code::Projection::kOrbit * columns], columns, centred,
                folded);
    for (std::size_t kind = 0; kind < code::kKinds; ++kind) {
      multiply(projection, {basis.sizes.first_triple(kind), basis.sizes.first_triple(kind + 1)},
               folded + kind * columns, values + axis * triples);
    }
  }

  float squares = 0;
  for (std::size_t i = 0; i < count; ++i) squares += values[i] * values[i];
  const float factor = math::code_factor(squares, basis.length, basis.least_length);
  for (std::size_t i = 0; i < count; ++i) out[i] = math::code_byte(values[i] * factor);
}
