// The cost matrix of a pair. See contexts.cpp.
//
// Counts are small, so equation 3 needs no division: for one bin of one row, a byte shuffle looks
// up the terms of a whole vector of columns. A shuffle has 16 entries, so the columns' counts are
// laid out in planes, of which the first holds those from 1 to 15, the next those from 16 to 30,
// and so on, with zeros for the rest. Most bins need one plane.

using Bytes = hn::ScalableTag<std::uint8_t>;

inline constexpr unsigned kPlaneCounts = 15;
inline constexpr unsigned kByteLanes = hn::MaxLanes(Bytes());
/// Vectors of columns whose sums stay in registers.
inline constexpr unsigned kStripVectors = kByteLanes == 64 ? 2 : 4;
inline constexpr unsigned kStrip = kStripVectors * kByteLanes;

/// [row][column], with room for a square of the longer side.
struct PaddedCosts {
  std::uint16_t* costs;
  unsigned rows, columns, stride;

  static PaddedCosts in(Scratch<std::uint16_t>& storage, unsigned rows, unsigned columns) {
    const auto side = static_cast<unsigned>(round_up(std::max(rows, columns), Floats::kCount));
    return {storage.reserve(side * side), rows, columns, side};
  }
  [[nodiscard]] std::uint16_t* row(unsigned number) const { return costs + number * stride; }
};

class CostKernel {
 public:
  /// The result lasts until the next call.
  PaddedCosts operator()(const Bins& bins, std::span<const Cloud> clouds, const Pair& pair,
                         unsigned rows) {
    const Cloud column_cloud = clouds[pair.columns.cloud];
    rows_.assign(bins, clouds[pair.rows.cloud], pair.rows, rows);
    if (columns_.assign(bins, column_cloud, pair.columns, column_cloud.size())) planes_ = nullptr;
    if (planes_ == nullptr) lay_out_planes();
    tabulate_terms();

    const PaddedCosts matrix = PaddedCosts::in(costs_, rows, column_cloud.size());
    alignas(64) std::uint16_t shared[kMaxSamples];
    for (unsigned row = 0; row < rows; ++row) {
      for (unsigned first = 0; first < matrix.columns; first += kStrip) {
        add_up(rows_.of(row), first, shared + first);
      }
      finish_row(pair.weights, row, shared, matrix.row(row));
    }
    return matrix;
  }

 private:
  /// The low and high bytes of the terms for one count of a row and one plane.
  struct alignas(32) Terms {
    std::uint8_t low[kPlaneCounts + 1], high[kPlaneCounts + 1];
  };

  static unsigned planes_for(unsigned count) { return (count + kPlaneCounts - 1) / kPlaneCounts; }

  void tabulate_terms() {
    const auto mass = math::SharedMass::between(rows_.samples(), columns_.samples());
    if (mass.row_total == mass_.row_total && mass.column_total == mass_.column_total) return;
    terms_.assign(rows_.samples() * planes_for(columns_.samples()), {});
    mass_ = mass;
    for (unsigned a = 1; a < rows_.samples(); ++a) {
      for (unsigned b = 1; b < columns_.samples(); ++b) {
        Terms& terms = terms_[(b - 1) / kPlaneCounts * rows_.samples() + a];
        terms.low[(b - 1) % kPlaneCounts + 1] = mass(a, b) & 0xFFU;
        terms.high[(b - 1) % kPlaneCounts + 1] = mass(a, b) >> 8U;
      }
    }
  }

  // The first half of a vector's columns take its even bytes, which is how `add_up` parts them.
  static unsigned byte_of(unsigned column) {
    constexpr unsigned kHalf = (kByteLanes + 1) / 2;
    const unsigned lane = column % kByteLanes;
    return column - lane + lane % kHalf * 2 + lane / kHalf;
  }

  void lay_out_planes() {
    width_ = round_up(columns_.samples(), kStrip);
    const auto fullest = columns_.fullest();
    first_plane_.assign(fullest.size() + 1, 0);
    for (std::size_t bin = 0; bin < fullest.size(); ++bin) {
      first_plane_[bin + 1] = first_plane_[bin] + std::max(planes_for(fullest[bin]), 1U) * width_;
    }
    std::uint8_t* const planes = planes_ = plane_storage_.reserve(first_plane_.back());
    std::memset(planes, 0, first_plane_.back());
    const unsigned* const first_plane = first_plane_.data();
    for (unsigned column = 0, width = width_; column < columns_.samples(); ++column) {
      std::uint8_t* const own = planes + byte_of(column);
      for (const auto [bin, count] : columns_.of(column)) {
        const unsigned plane = (count - 1U) / kPlaneCounts;
        own[first_plane[bin] + plane * width] = count - plane * kPlaneCounts;
      }
    }
  }

  // Calls `add(terms, counts)` for each plane of each of a row's bins.
  template <class Add>
  SHAPEDEX_FORMULA void for_each_plane(std::span<const SparseHistograms::Entry> row,
                                       unsigned first_column, const Add& add) const {
    for (const auto [bin, count] : row) {
      unsigned plane = first_plane_[bin];
      unsigned terms = count;
      do {
        add(terms_[terms], planes_ + plane + first_column);
        terms += rows_.samples();
        plane += width_;
      } while (plane < first_plane_[bin + 1]);
    }
  }

#if HWY_TARGET == HWY_SCALAR
  void add_up(std::span<const SparseHistograms::Entry> row, unsigned first_column,
              std::uint16_t* shared) const {
    unsigned sums[kStrip]{};
    for_each_plane(row, first_column, [&](const Terms& terms, const std::uint8_t* counts) {
      for (unsigned k = 0; k < kStrip; ++k) {
        sums[k] += terms.low[counts[k]] + 256 * terms.high[counts[k]];
      }
    });
    std::copy_n(sums, kStrip, shared);
  }
#else
  void add_up(std::span<const SparseHistograms::Entry> row, unsigned first_column,
              std::uint16_t* shared) const {
    const Bytes bytes;
    const hn::ScalableTag<std::uint16_t> words;
    // High bytes cannot overflow, as a whole sum fits 16 bits. Low bytes are added in pairs, and
    // the odd ones once more on their own, to be taken out of the pairs at the end.
    hn::Vec<Bytes> high[kStripVectors];
    hn::Vec<decltype(words)> low_pairs[kStripVectors];
    hn::Vec<decltype(words)> low_odd[kStripVectors];
    for (unsigned k = 0; k < kStripVectors; ++k) {
      high[k] = hn::Zero(bytes);
      low_pairs[k] = low_odd[k] = hn::Zero(words);
    }
    for_each_plane(row, first_column, [&](const Terms& terms, const std::uint8_t* counts) HWY_ATTR {
      const auto low_terms = hn::LoadDup128(bytes, terms.low);
      const auto high_terms = hn::LoadDup128(bytes, terms.high);
      for (unsigned k = 0; k < kStripVectors; ++k) {
        const auto count = hn::Load(bytes, counts + k * kByteLanes);
        const auto low = hn::BitCast(words, hn::TableLookupBytes(low_terms, count));
        high[k] = hn::Add(high[k], hn::TableLookupBytes(high_terms, count));
        low_pairs[k] = hn::Add(low_pairs[k], low);
        low_odd[k] = hn::Add(low_odd[k], hn::ShiftRight<8>(low));
      }
    });
    for (unsigned k = 0; k < kStripVectors; ++k) {
      const auto highs = hn::BitCast(words, high[k]);
      const auto even = hn::Add(low_pairs[k], hn::ShiftLeft<8>(hn::Sub(highs, low_odd[k])));
      const auto odd = hn::Add(low_odd[k], hn::And(highs, hn::Set(words, 0xFF00)));
      hn::Store(even, words, shared + k * kByteLanes);
      hn::Store(odd, words, shared + k * kByteLanes + kByteLanes / 2);
    }
  }
#endif

  void finish_row(const Weights weights, unsigned row, const std::uint16_t* shared,
                  std::uint16_t* costs) const {
    const hn::RebindToSigned<Floats::Tag> ints;
    const hn::Rebind<std::uint16_t, Floats::Tag> narrow;
    const Viewpoint<Floats> from = rows_.view(row);
    const float whole = mass_.whole;
    for (unsigned j = 0, end = columns_.samples(); j < end; j += Floats::kCount) {
      const Floats sum(
          hn::ConvertTo(Floats::Tag(), hn::PromoteTo(ints, hn::Load(narrow, shared + j))));
      const Floats cost = local_cost(weights, sum, whole, from, columns_.views_from(j));
      hn::Store(hn::DemoteTo(narrow, hn::ConvertTo(ints, cost.v)), narrow, costs + j);
    }
  }

  SparseHistograms rows_, columns_;
  math::SharedMass mass_{};
  std::vector<Terms> terms_;           // [plane][count of the row]
  std::vector<unsigned> first_plane_;  // For each bin, in bytes.
  unsigned width_ = 0;
  Scratch<std::uint8_t> plane_storage_;
  std::uint8_t* planes_ = nullptr;
  Scratch<std::uint16_t> costs_;
};
