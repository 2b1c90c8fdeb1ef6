// The Gaussian sum of gauss-inl.h, without the columns that lie far from a source: over two thirds
// of the paper's directions. Sources are sorted so that neighbours in a list have like features.
// Each group of them gets a bounding box, and each column a mask of the groups whose box is within
// its reach. Only AVX2 takes this way: wider vectors keep tiles of several columns. See simd.cpp.

#if HWY_TARGET == HWY_AVX2

inline constexpr std::size_t kGroupVectors = 2;
inline constexpr std::size_t kGroupSources = kGroupVectors * Floats::kCount;
inline constexpr std::size_t kBlockGroups = kBlockSources / kGroupSources;
using GroupMask = std::uint32_t;
static_assert(kBlockGroups == 32 && kGaussColumns == 1);

/// A column's factor is left out below 2 to minus this. A source loses about that share of its
/// weight, so a whole descriptor a few steps of its 16 bits.
inline constexpr float kReachExponent = 16;

/// For a grid with one row tile of one knot each, and columns of kTerms knots.
template <std::size_t kTerms>
class TruncatedBlock {
 public:
  explicit TruncatedBlock(const Grid& grid) : grid_(&grid) {
    thread_local Scratch<float> scratch;
    thread_local Scratch<GroupMask> mask_scratch;
    const std::size_t knots = grid.knots().size();
    features_ =
        scratch.reserve((kTerms + 2 + kGaussRows + knots) * kSourceStride + knots * kBlockGroups);
    rows_ = features_ + (kTerms + 2) * kSourceStride;
    knots_ = rows_ + kGaussRows * kSourceStride;
    exponents_ = knots_ + knots * kSourceStride;
    knot_masks_ = mask_scratch.reserve(knots + grid.columns().size());
    column_masks_ = knot_masks_ + knots;
    for (std::size_t term = 0; term < kTerms; ++term) {
      first_knots_[term] = grid.columns().knots[term];
      end_knots_[term] = first_knots_[term];
      while (end_knots_[term] < knots && grid.knots()[end_knots_[term]].column == column_of(term))
        ++end_knots_[term];
    }
  }

  void load(const SourceColumns& sources, std::size_t first) {
    if (first == 0) sort(sources);
    gather(sources, first);
    find_masks();
    for (std::size_t term = 0; term < kTerms; ++term) {
      for (std::size_t k = first_knots_[term]; k < end_knots_[term]; ++k) {
        const Floats scale(grid_->knots()[k].scale);
        const Floats shift(grid_->knots()[k].shift);
        const float* const in = feature(term);
        float* const out = knots_ + k * kSourceStride;
        // Two groups at a time, for kChains exponentials.
        for (GroupMask left = (knot_masks_[k] | knot_masks_[k] >> 1) & 0x55555555U; left != 0;
             left &= left - 1) {
          const std::size_t at = std::countr_zero(left) * kGroupSources;
          gaussians<kChains, true>(in + at, scale, shift, out + at);
        }
      }
    }
    const float* const weights = feature(kTerms + 1);
    for (std::size_t row = 0; row < kGaussRows; ++row) {
      const Knot& knot = grid_->knots()[knots_of(grid_->rows(), row)[0]];
      const Floats scale(knot.scale);
      const Floats shift(knot.shift);
      float* const out = rows_ + row * kSourceStride;
      const float* const in = feature(kTerms);
      for (std::size_t at = 0, end = size_; at < end; at += kChains * Floats::kCount) {
        float values[kChains * Floats::kCount];
        gaussians<kChains, true>(in + at, scale, shift, values);
        for (std::size_t i = 0; i < std::size(values); i += Floats::kCount)
          (Floats::load(values + i) * Floats::load(weights + at + i)).store(out + at + i);
      }
    }
  }

  void add_columns(std::size_t column, float* folded, std::size_t /*tile_floats*/) const {
    GroupMask left = column_masks_[column];
    if (left == 0) return;
    const float* operands[kTerms];
    for (std::size_t term = 0; term < kTerms; ++term)
      operands[term] = knots_ + grid_->columns().knots[column * kTerms + term] * kSourceStride;
    Floats sums[kGaussRows];
#pragma GCC unroll 8
    for (Floats& sum : sums) sum = Floats(0);
    for (; left != 0; left &= left - 1) {
      const std::size_t start = static_cast<std::size_t>(std::countr_zero(left)) * kGroupSources;
      const float* rows = rows_ + start;
      // Or GCC works out each row's address anew.
      asm("" : "+r"(rows));
#pragma GCC unroll 8
      for (std::size_t v = 0; v < kGroupVectors; ++v) {
        const std::size_t at = start + v * Floats::kCount;
        Floats factor = Floats::load(operands[0] + at);
#pragma GCC unroll 8
        for (std::size_t term = 1; term < kTerms; ++term)
          factor = factor * Floats::load(operands[term] + at);
#pragma GCC unroll 8
        for (std::size_t r = 0; r < kGaussRows; ++r)
          sums[r] = Floats::load(rows + r * kSourceStride + v * Floats::kCount) * factor + sums[r];
      }
    }
    (Floats::load(folded) + fold<kGaussRows>(sums)).store(folded);
  }

 private:
  static constexpr int kCellBits = kTerms == 3 ? 3 : 4;  // Of each term.

  [[nodiscard]] Column column_of(std::size_t term) const {
    return grid_->knots()[first_knots_[term]].column;
  }
  // Those of the columns' terms, then the rows', and then the weight.
  [[nodiscard]] float* feature(std::size_t number) const {
    return features_ + number * kSourceStride;
  }

  // By cells between the outermost knots, in Morton order.
  void sort(const SourceColumns& sources) {
    thread_local Scratch<std::uint32_t> scratch;
    const std::size_t count = sources.size;
    order_ = scratch.reserve(2 * count);
    std::uint32_t* const cells = order_ + count;
    std::fill_n(cells, count, 0);
    for (std::size_t term = 0; term < kTerms; ++term) {
      const auto knots =
          grid_->knots().subspan(first_knots_[term], end_knots_[term] - first_knots_[term]);
      const auto [least, most] = std::ranges::minmax_element(knots, {}, &Knot::shift);
      const float stretch = (1 << kCellBits) / std::max(most->shift - least->shift, 1.0F);
      const float scale = most->scale * stretch;
      const float shift = most->shift * stretch;
      const float* const values = sources.columns[column_of(term)];
      for (std::size_t i = 0; i < count; ++i) {
        const auto cell = std::clamp(static_cast<std::int32_t>(values[i] * scale + shift), 0,
                                     (1 << kCellBits) - 1);
        std::uint32_t spread = 0;
        for (int bit = 0; bit < kCellBits; ++bit) spread |= (cell & 1 << bit) << bit * (kTerms - 1);
        cells[i] = cells[i] * 2 + spread;
      }
    }
    std::array<std::uint32_t, std::size_t{1} << kCellBits * kTerms> starts{};
    // Neighbours often share a cell, and would wait for each other's counts.
    const auto in_four_strands = [count](const auto& visit) {
      const std::size_t quarter = count / 4;
      for (std::size_t i = 0; i < quarter; ++i) {
        for (std::size_t strand = 0; strand < 4; ++strand) visit(strand * quarter + i);
      }
      for (std::size_t i = 4 * quarter; i < count; ++i) visit(i);
    };
    in_four_strands([&](std::size_t i) { ++starts[cells[i]]; });
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    std::uint32_t* const order = order_;
    in_four_strands([&](std::size_t i) { order[starts[cells[i]]++] = i; });
  }

  // The padding repeats the last source, with no weight.
  void gather(const SourceColumns& sources, std::size_t first) {
    const std::size_t count = std::min(kBlockSources, sources.size - first);
    size_ = round_up(count, kChains * Floats::kCount);
    const float* from[kTerms + 2];
    for (std::size_t term = 0; term < kTerms; ++term) from[term] = sources.columns[column_of(term)];
    from[kTerms] = sources.columns[grid_->knots()[grid_->rows().knots[0]].column];
    from[kTerms + 1] = sources.columns[grid_->weight()];
    float* const to = features_;
    const std::uint32_t* const order = order_ + first;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t source = order[i];
      for (std::size_t f = 0; f < kTerms + 2; ++f) to[f * kSourceStride + i] = from[f][source];
    }
    for (std::size_t f = 0; f < kTerms + 2; ++f)
      std::fill(feature(f) + count, feature(f) + size_, f <= kTerms ? feature(f)[count - 1] : 0);
  }

  // A lane for each of eight groups.
  template <class Join>
  static SHAPEDEX_FORMULA Floats extremes(const float* values, const Join& join) {
    Floats groups[Floats::kCount];
    for (std::size_t g = 0; g < Floats::kCount; ++g, values += kGroupSources)
      groups[g] = join(Floats::load(values), Floats::load(values + Floats::kCount));
    return fold<Floats::kCount>(groups, join);
  }

  void find_masks() {
    const std::size_t groups = size_ / kGroupSources;
    for (std::size_t term = 0; term < kTerms; ++term) {
      for (std::size_t g = 0; g < groups; g += Floats::kCount) {
        const float* const values = feature(term) + g * kGroupSources;
        const Floats low =
            extremes(values, [](Floats a, Floats b) HWY_ATTR { return minimum(a, b); });
        const Floats high =
            extremes(values, [](Floats a, Floats b) HWY_ATTR { return maximum(a, b); });
        for (std::size_t k = first_knots_[term]; k < end_knots_[term]; ++k) {
          const Floats scale(grid_->knots()[k].scale);
          const Floats shift(grid_->knots()[k].shift);
          const Floats gap = minimum(maximum(low * scale + shift, Floats(0)), high * scale + shift);
          (gap * gap).store(exponents_ + k * kBlockGroups + g);
        }
      }
    }
    std::fill_n(knot_masks_, grid_->knots().size(), 0);
    const GroupMask present = UINT32_MAX >> (kBlockGroups - groups);
    const std::uint32_t* knots = grid_->columns().knots.data();
    for (std::size_t column = 0, end = grid_->columns().size(); column < end;
         ++column, knots += kTerms) {
      GroupMask mask = 0;
      for (std::size_t g = 0; g < kBlockGroups; g += Floats::kCount) {
        Floats exponent = Floats::load(exponents_ + knots[0] * kBlockGroups + g);
        for (std::size_t term = 1; term < kTerms; ++term)
          exponent = exponent + Floats::load(exponents_ + knots[term] * kBlockGroups + g);
        std::uint8_t bits[8];
        hn::StoreMaskBits(Floats::Tag(), hn::Lt(exponent.v, Floats(kReachExponent).v), bits);
        mask |= GroupMask{bits[0]} << g;
      }
      column_masks_[column] = mask &= present;
      for (std::size_t term = 0; term < kTerms; ++term) knot_masks_[knots[term]] |= mask;
    }
  }

  const Grid* grid_;
  std::array<std::size_t, kTerms> first_knots_, end_knots_;
  std::uint32_t* order_ = nullptr;
  std::size_t size_ = 0;
  float* features_;
  float* rows_;
  float* knots_;
  float* exponents_;  // [knot][group]: the least within the group's box.
  GroupMask* knot_masks_;
  GroupMask* column_masks_;
};

#endif

inline GaussianSums gaussian_sums(const SourceColumns& sources, const Grid& grid) {
#if HWY_TARGET == HWY_AVX2
  const std::size_t terms = grid.columns().terms;
  if (grid.may_truncate() && grid.rows().terms == 1 && grid.rows().size() <= kGaussRows &&
      (terms == 2 || terms == 3) && sources.size >= kBlockSources / 4) {
    GaussianSums sums = terms == 2 ? sum_blocks<TruncatedBlock<2>>(sources, grid)
                                   : sum_blocks<TruncatedBlock<3>>(sources, grid);
    // Where most sources are far from every target, what was left out may be all that there is.
    const float* const weights = sources.columns[grid.weight()];
    if (std::reduce(sums.begin(), sums.end()) > std::reduce(weights, weights + sources.size) / 2)
      return sums;
  }
#endif
  return sum_blocks<GaussBlock>(sources, grid);
}
