// Inv-L1 from one model to a list of others, which need no packing: a lane is a bin. A register
// tile holds a few transforms by a few models. Bound by vector integer operations or, for a channel
// without transforms, by memory. See simd.cpp.

using Bins = hn::ScalableTag<std::uint16_t>;
inline constexpr std::size_t kBinLanes = hn::MaxLanes(Bins());
inline constexpr std::size_t kRowModels = kHas32Registers ? 4 : 2;

/// Of lanes that together hold at most 65,535.
SHAPEDEX_FORMULA std::int32_t sum_of_lanes(hn::Vec<Bins> v) {
#if HWY_TARGET == HWY_SCALAR
  return hn::GetLane(v);
#else
  const hn::Repartition<std::uint32_t, Bins> pairs;
  const std::uint32_t halves = hn::GetLane(hn::SumOfLanes(pairs, hn::BitCast(pairs, v)));
  return static_cast<std::int32_t>((halves & 0xFFFFU) + (halves >> 16));
#endif
}

SHAPEDEX_FORMULA std::int32_t total(const std::uint16_t* descriptor, std::size_t bins) {
  auto sum = hn::Zero(Bins());
  std::size_t bin = 0;
  for (; bin + kBinLanes <= bins; bin += kBinLanes)
    sum = hn::Add(sum, hn::LoadU(Bins(), descriptor + bin));
  return std::accumulate(descriptor + bin, descriptor + bins, sum_of_lanes(sum));
}

/// Raises `best[model]` to its greatest overlap with kTransforms consecutive copies of the row.
template <std::size_t kTransforms>
SHAPEDEX_FORMULA void raise_overlaps(const std::uint16_t* copies, std::size_t bins,
                                     const std::uint16_t* const* models, std::int32_t* best) {
  const Bins d;
  hn::Vec<Bins> sums[kTransforms * kRowModels];
  for (auto& sum : sums) sum = hn::Zero(d);
  const std::size_t whole = bins - bins % kBinLanes;
  const auto add = [&](std::size_t bin, hn::Mask<Bins> counted) HWY_ATTR {
    hn::Vec<Bins> b[kRowModels];
    for (std::size_t m = 0; m < kRowModels; ++m)
      b[m] = hn::IfThenZeroElse(counted, hn::LoadU(d, models[m] + bin));
    for (std::size_t t = 0; t < kTransforms; ++t) {
      const auto a = hn::LoadU(d, copies + t * bins + bin);
      for (std::size_t m = 0; m < kRowModels; ++m) {
        sums[t * kRowModels + m] = hn::Add(sums[t * kRowModels + m], hn::Min(a, b[m]));
      }
    }
  };
  for (std::size_t bin = 0; bin < whole; bin += kBinLanes) add(bin, hn::FirstN(d, 0));
  // The last vector steps back to end with the descriptor, unless that is shorter than a vector.
  if (whole > 0 && whole < bins) add(bins - kBinLanes, hn::FirstN(d, whole + kBinLanes - bins));
  std::int32_t overlaps[kTransforms * kRowModels];
  for (std::size_t i = 0; i < kTransforms * kRowModels; ++i) overlaps[i] = sum_of_lanes(sums[i]);
  for (std::size_t bin = 0; whole == 0 && bin < bins; ++bin) {
    for (std::size_t i = 0; i < kTransforms * kRowModels; ++i) {
      overlaps[i] += std::min(copies[i / kRowModels * bins + bin], models[i % kRowModels][bin]);
    }
  }
  for (std::size_t i = 0; i < kTransforms * kRowModels; ++i) {
    best[i % kRowModels] = std::max(best[i % kRowModels], overlaps[i]);
  }
}

/// Lowers `least[model]` to its distance from one pose of the row.
SHAPEDEX_FORMULA void lower_distances(const PermutedRow& row, const std::uint16_t* copies,
                                      std::int32_t row_total, const std::uint16_t* const* models,
                                      std::int32_t* least) {
  constexpr std::size_t kTransforms = 4;
  std::int32_t best[kRowModels] = {};
  std::size_t transform = 0;
  for (; transform + kTransforms <= row.transforms; transform += kTransforms) {
    raise_overlaps<kTransforms>(copies + transform * row.bins, row.bins, models, best);
  }
  for (; transform < row.transforms; ++transform) {
    raise_overlaps<1>(copies + transform * row.bins, row.bins, models, best);
  }
  for (std::size_t m = 0; m < kRowModels; ++m) {
    least[m] =
        std::min(least[m], math::l1_from_overlap(row_total, total(models[m], row.bins), best[m]));
  }
}

inline void match_row(const PermutedRow& row, float unit, DescriptorList columns,
                      float* distances) {
  const auto copies = [&](std::size_t pose) {
    return row.values + pose * row.transforms * row.bins;
  };
  std::int32_t row_totals[kVisiblePoses];
  for (std::size_t pose = 0; pose < row.poses; ++pose)
    row_totals[pose] = total(copies(pose), row.bins);
  for (std::size_t first = 0; first < columns.size(); first += kRowModels) {
    const std::size_t count = std::min(kRowModels, columns.size() - first);
    std::int32_t least[kRowModels];
    std::fill_n(least, kRowModels, INT32_MAX);
    for (std::size_t pose = 0; pose < row.poses; ++pose) {
      const std::uint16_t* models[kRowModels];
      for (std::size_t m = 0; m < kRowModels; ++m)
        models[m] = columns[first + std::min(m, count - 1)] + pose * row.bins;
      lower_distances(row, copies(pose), row_totals[pose], models, least);
    }
    for (std::size_t m = 0; m < count; ++m)
      distances[first + m] = math::add_channel(distances[first + m], unit, least[m]);
  }
}
