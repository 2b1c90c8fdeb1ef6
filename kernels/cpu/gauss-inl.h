// The factored Gaussian sum: f[row, column] = sum over k of rows[row, k] * columns[column, k].
//
// A lane is one source. For each block of sources, every knot is evaluated once, rows and columns
// are multiplied out of those, and a register tile takes their dot products. Bound by
// multiply-adds: one per source and target. See simd.cpp.

/// Long enough to repay folding the accumulators, short enough that eight rows and a tile's columns
/// stay in the first-level cache.
inline constexpr std::size_t kBlockSources = 512;
/// The extra line keeps a tile's operands out of each other's cache sets.
inline constexpr std::size_t kSourceStride = kBlockSources + 16;
inline constexpr std::size_t kGaussRows = Floats::kCount == 16 ? 8 : Floats::kCount >= 4 ? 4 : 1;
inline constexpr std::size_t kGaussColumns = 3;

/// 2^-(u * u), to a relative 2e-7.
SHAPEDEX_FORMULA Floats gaussian(Floats u) {
  const hn::RebindToSigned<Floats::Tag> integers;
  // Adding 1.5 * 2^23 rounds to an integer n and leaves it in the low bits.
  const Floats shifter(12582912.0);
  const Floats exponent = minimum(u * u, Floats(125));
  const Floats shifted = shifter - exponent;
  const Floats r = (shifter - shifted) - exponent;
  // Least greatest relative error of 2^r on [-1/2, 1/2].
  Floats power(1.3276471e-3);
  for (const double coefficient :
       {9.6755413e-3, 5.5507133e-2, 0.24022120, 0.69314697, 1.00000007}) {
    power = power * r + Floats(coefficient);
  }
  const auto n = hn::ShiftLeft<23>(hn::BitCast(integers, shifted.v));
  return Floats(hn::BitCast(Floats::Tag(), hn::Add(hn::BitCast(integers, power.v), n)));
}

/// The operands of one block of sources, each an array of `size` floats at kSourceStride.
class GaussBlock {
 public:
  explicit GaussBlock(const Grid& grid) : grid_(&grid) {
    thread_local Scratch<float> scratch;
    const std::size_t row_count = round_up(grid.rows().size(), kGaussRows);
    padded_ =
        scratch.reserve((2 + kGaussColumns + row_count + grid.knots().size()) * kSourceStride);
    weights_ = padded_ + kSourceStride;
    columns_ = weights_ + kSourceStride;
    rows_ = columns_ + kGaussColumns * kSourceStride;
    knots_ = rows_ + row_count * kSourceStride;
  }

  void load(const SourceColumns& sources, std::size_t first) {
    const std::size_t count = std::min(kBlockSources, sources.size - first);
    size_ = round_up(count, Floats::kCount);
    copy_padded(sources.columns[kWeight] + first, count, weights_);
    float* out = knots_;
    for (const Knot& knot : grid_->knots()) {
      const float* values = sources.columns[knot.column] + first;
      if (count != size_) values = copy_padded(values, count, padded_);
      const Floats scale(knot.scale);
      const Floats shift(knot.shift);
      for (std::size_t k = 0, end = size_; k < end; k += Floats::kCount) {
        gaussian(Floats::load(values + k) * scale + shift).store(out + k);
      }
      out += kSourceStride;
    }
    for (std::size_t row = 0; row < round_up(grid_->rows().size(), kGaussRows); ++row) {
      multiply(weights_, knots_of(grid_->rows(), row), rows_ + row * kSourceStride);
    }
  }

  void form_columns(std::size_t first) {
    for (std::size_t i = 0; i < kGaussColumns; ++i) {
      const auto knots = knots_of(grid_->columns(), first + i);
      multiply(knot(knots[0]), knots.subspan(1), columns_ + i * kSourceStride);
    }
  }

  /// Adds one vector to `folded` for each formed column. Its lanes belong to the kGaussRows rows
  /// from `first_row`, in equal runs.
  void add_dot_products(std::size_t first_row, float* folded) const {
    const float* rows = rows_ + first_row * kSourceStride;
    Floats sums[kGaussColumns][kGaussRows];
    for (auto& column : sums) {
      for (Floats& sum : column) sum = Floats(0);
    }
    for (std::size_t k = 0; k < size_; k += Floats::kCount) {
      Floats columns[kGaussColumns];
      for (std::size_t c = 0; c < kGaussColumns; ++c) {
        columns[c] = Floats::load(columns_ + c * kSourceStride + k);
      }
      for (std::size_t r = 0; r < kGaussRows; ++r) {
        const Floats row = Floats::load(rows + r * kSourceStride + k);
        for (std::size_t c = 0; c < kGaussColumns; ++c) sums[c][r] = row * columns[c] + sums[c][r];
      }
    }
    for (std::size_t c = 0; c < kGaussColumns; ++c, folded += Floats::kCount) {
      (Floats::load(folded) + fold<kGaussRows>(sums[c])).store(folded);
    }
  }

 private:
  // Pairwise: far fewer shuffles than summing the lanes of each vector by itself.
  template <std::size_t kVectors>
  static SHAPEDEX_FORMULA Floats fold(const Floats* vectors) {
#if HWY_TARGET != HWY_SCALAR
    if constexpr (kVectors > 1) {
      const auto low = fold<kVectors / 2>(vectors).v;
      const auto high = fold<kVectors / 2>(vectors + kVectors / 2).v;
      return Floats(hn::Add(hn::ConcatEven(Floats::Tag(), high, low),
                            hn::ConcatOdd(Floats::Tag(), high, low)));
    }
#endif
    return vectors[0];
  }

  // A tile that overhangs its factor repeats the last entry.
  static std::span<const std::uint32_t> knots_of(const Factor& factor, std::size_t entry) {
    return std::span(factor.knots)
        .subspan(std::min(entry, factor.size() - 1) * factor.terms, factor.terms);
  }

  [[nodiscard]] const float* knot(std::size_t number) const {
    return knots_ + number * kSourceStride;
  }

  const float* copy_padded(const float* values, std::size_t count, float* out) const {
    std::fill(std::copy_n(values, count, out), out + size_, 0.0F);
    return out;
  }

  void multiply(const float* start, std::span<const std::uint32_t> knots, float* out) const {
    const std::size_t size = size_;
    if (knots.empty()) std::copy_n(start, size, out);
    for (; knots.size() >= 2; knots = knots.subspan(2), start = out) {
      const float* a = knot(knots[0]);
      const float* b = knot(knots[1]);
      for (std::size_t k = 0; k < size; k += Floats::kCount) {
        (Floats::load(start + k) * Floats::load(a + k) * Floats::load(b + k)).store(out + k);
      }
    }
    if (knots.size() == 1) {
      const float* a = knot(knots[0]);
      for (std::size_t k = 0; k < size; k += Floats::kCount) {
        (Floats::load(start + k) * Floats::load(a + k)).store(out + k);
      }
    }
  }

  const Grid* grid_;
  std::size_t size_ = 0;
  float* padded_;
  float* weights_;
  float* columns_;
  float* rows_;
  float* knots_;
};

inline GaussianSums gaussian_sums(const SourceColumns& sources, const Grid& grid) {
  const FlushDenormals flush;
  const Factor& rows = grid.rows();
  const Factor& columns = grid.columns();
  const std::size_t tile_floats = round_up(columns.size(), kGaussColumns) * Floats::kCount;
  const std::size_t total = tile_floats * round_up(rows.size(), kGaussRows) / kGaussRows;
  thread_local Scratch<float> scratch;
  float* const folded = scratch.reserve(total);  // [row tile][column][lane]
  std::fill_n(folded, total, 0.0F);

  GaussBlock block(grid);
  for (std::size_t first = 0; first < sources.size; first += kBlockSources) {
    block.load(sources, first);
    for (std::size_t column = 0; column < columns.size(); column += kGaussColumns) {
      block.form_columns(column);
      for (std::size_t row = 0; row < rows.size(); row += kGaussRows) {
        block.add_dot_products(row,
                               folded + row / kGaussRows * tile_floats + column * Floats::kCount);
      }
    }
  }

  constexpr std::size_t kRun = Floats::kCount / kGaussRows;
  GaussianSums sums(grid.bins());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const float* run = folded + row / kGaussRows * tile_floats + row % kGaussRows * kRun;
    for (std::size_t column = 0; column < columns.size(); ++column, run += Floats::kCount) {
      sums[rows.offsets[row] + columns.offsets[column]] =
          std::accumulate(run + 1, run + kRun, *run);
    }
  }
  return sums;
}
