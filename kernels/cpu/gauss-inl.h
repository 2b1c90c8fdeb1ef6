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
inline constexpr std::size_t kGaussRows = std::min<std::size_t>(Floats::kCount, 8);
inline constexpr std::size_t kGaussColumns = kHas32Registers ? 3 : kGaussRows == 8 ? 1 : 2;
/// An exponential is one long chain of operations, so several have to be under way at once.
inline constexpr std::size_t kChains = 4;

/// Writes 2^-(s * scale + shift)^2, to a relative 2e-7 or, if rough, 3e-6, for kVectors vectors of
/// s.
template <std::size_t kVectors, bool kRough = false>
SHAPEDEX_FORMULA void gaussians(const float* s, Floats scale, Floats shift, float* out) {
  const hn::RebindToSigned<Floats::Tag> integers;
  // Adding 1.5 * 2^23 rounds to an integer n and leaves it in the low bits.
  const Floats shifter(12582912.0);
  Floats shifted[kVectors];
  Floats r[kVectors];
  Floats power[kVectors];
  for (std::size_t i = 0; i < kVectors; ++i) {
    const Floats u = Floats::load(s + i * Floats::kCount) * scale + shift;
    const Floats exponent = minimum(u * u, Floats(125));
    shifted[i] = shifter - exponent;
    r[i] = (shifter - shifted[i]) - exponent;
    power[i] = Floats(kRough ? 9.570102e-3 : 1.3276471e-3);
  }
  // The least greatest relative error of 2^r on [-1/2, 1/2].
  static constexpr std::array kFine{9.6755413e-3, 5.5507133e-2, 0.24022120, 0.69314697, 1.00000007};
  static constexpr std::array kCoarse{5.591786e-2, 0.24024744, 0.69312181, 0.99999926};
  for (const double coefficient : kRough ? std::span<const double>(kCoarse) : kFine) {
    for (std::size_t i = 0; i < kVectors; ++i) power[i] = power[i] * r[i] + Floats(coefficient);
  }
  for (std::size_t i = 0; i < kVectors; ++i) {
    const auto n = hn::ShiftLeft<23>(hn::BitCast(integers, shifted[i].v));
    hn::StoreU(hn::BitCast(Floats::Tag(), hn::Add(hn::BitCast(integers, power[i].v), n)),
               Floats::Tag(), out + i * Floats::kCount);
  }
}

/// Joins the lanes of each vector, in equal runs of the result's. Pairwise, it takes far fewer
/// shuffles than each vector would by itself.
template <std::size_t kVectors, class Join>
SHAPEDEX_FORMULA Floats fold(const Floats* vectors, [[maybe_unused]] const Join& join) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (kVectors > 1) {
    const auto low = fold<kVectors / 2>(vectors, join).v;
    const auto high = fold<kVectors / 2>(vectors + kVectors / 2, join).v;
    return join(Floats(hn::ConcatEven(Floats::Tag(), high, low)),
                Floats(hn::ConcatOdd(Floats::Tag(), high, low)));
  }
#endif
  return vectors[0];
}

template <std::size_t kVectors>
SHAPEDEX_FORMULA Floats fold(const Floats* vectors) {
  return fold<kVectors>(vectors, [](Floats a, Floats b) HWY_ATTR { return a + b; });
}

/// A tile that overhangs its factor repeats the last entry.
inline std::span<const std::uint32_t> knots_of(const Factor& factor, std::size_t entry) {
  return std::span(factor.knots)
      .subspan(std::min(entry, factor.size() - 1) * factor.terms, factor.terms);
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
    size_ = round_up(count, kChains * Floats::kCount);
    copy_padded(sources.columns[grid_->weight()] + first, count, weights_);
    float* out = knots_;
    Column copied = kWeight;
    for (const Knot& knot : grid_->knots()) {
      // Also when nothing needs padding: the copy is aligned.
      if (knot.column != copied)
        copy_padded(sources.columns[copied = knot.column] + first, count, padded_);
      const Floats scale(knot.scale);
      const Floats shift(knot.shift);
      for (std::size_t k = 0, end = size_; k < end; k += kChains * Floats::kCount) {
        gaussians<kChains>(padded_ + k, scale, shift, out + k);
      }
      out += kSourceStride;
    }
    for (std::size_t row = 0; row < round_up(grid_->rows().size(), kGaussRows); ++row) {
      multiply(weights_, knots_of(grid_->rows(), row), rows_ + row * kSourceStride);
    }
  }

  /// Adds the block to kGaussColumns columns of `folded`, in every row tile.
  void add_columns(std::size_t first, float* folded, std::size_t tile_floats) {
    const std::size_t terms = grid_->columns().terms;
    const std::size_t rows = grid_->rows().size();
    // A single row tile multiplies out its columns as it goes. Several share the products.
    const bool is_fused = rows <= kGaussRows && (terms == 2 || terms == 3);
    const float* operands[kGaussColumns][3];
    for (std::size_t c = 0; c < kGaussColumns; ++c) {
      const auto knots = knots_of(grid_->columns(), first + c);
      if (is_fused) {
        for (std::size_t term = 0; term < terms; ++term) operands[c][term] = knot(knots[term]);
      } else {
        multiply(knot(knots[0]), knots.subspan(1), columns_ + c * kSourceStride);
        operands[c][0] = columns_ + c * kSourceStride;
      }
    }
    if (is_fused)
      return terms == 2 ? add_tile<2>(operands, rows_, folded)
                        : add_tile<3>(operands, rows_, folded);
    for (std::size_t row = 0; row < rows; row += kGaussRows, folded += tile_floats) {
      add_tile<1>(operands, rows_ + row * kSourceStride, folded);
    }
  }

 private:
  // Adds one vector to `folded` for each column. Its lanes belong to the tile's rows in equal runs.
  template <std::size_t kTerms>
  void add_tile(const float* const (&operands)[kGaussColumns][3], const float* rows,
                float* folded) const {
    // Unless these loops are unrolled early, GCC leaves the sums in memory.
    Floats sums[kGaussColumns][kGaussRows];
#pragma GCC unroll 8
    for (auto& column : sums) {
#pragma GCC unroll 8
      for (Floats& sum : column) sum = Floats(0);
    }
    for (std::size_t k = 0; k < size_; k += Floats::kCount) {
      Floats columns[kGaussColumns];
#pragma GCC unroll 8
      for (std::size_t c = 0; c < kGaussColumns; ++c) {
        columns[c] = Floats::load(operands[c][0] + k);
#pragma GCC unroll 8
        for (std::size_t term = 1; term < kTerms; ++term)
          columns[c] = columns[c] * Floats::load(operands[c][term] + k);
      }
#pragma GCC unroll 8
      for (std::size_t r = 0; r < kGaussRows; ++r) {
        const Floats row = Floats::load(rows + r * kSourceStride + k);
#pragma GCC unroll 8
        for (std::size_t c = 0; c < kGaussColumns; ++c) sums[c][r] = row * columns[c] + sums[c][r];
      }
    }
#pragma GCC unroll 8
    for (std::size_t c = 0; c < kGaussColumns; ++c, folded += Floats::kCount) {
      (Floats::load(folded) + fold<kGaussRows>(sums[c])).store(folded);
    }
  }

  [[nodiscard]] const float* knot(std::size_t number) const {
    return knots_ + number * kSourceStride;
  }

  void copy_padded(const float* values, std::size_t count, float* out) const {
    std::fill(std::copy_n(values, count, out), out + size_, 0.0F);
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

/// `Block` is GaussBlock, or something else that adds to `folded` as it does.
template <class Block>
GaussianSums sum_blocks(const SourceColumns& sources, const Grid& grid) {
  const FlushDenormals flush;
  const Factor& rows = grid.rows();
  const Factor& columns = grid.columns();
  const std::size_t tile_floats = round_up(columns.size(), kGaussColumns) * Floats::kCount;
  const std::size_t total = tile_floats * round_up(rows.size(), kGaussRows) / kGaussRows;
  thread_local Scratch<float> scratch;
  float* const folded = scratch.reserve(total);  // [row tile][column][lane]
  std::fill_n(folded, total, 0.0F);

  Block block(grid);
  for (std::size_t first = 0; first < sources.size; first += kBlockSources) {
    block.load(sources, first);
    for (std::size_t column = 0; column < columns.size(); column += kGaussColumns) {
      block.add_columns(column, folded + column * Floats::kCount, tile_floats);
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
