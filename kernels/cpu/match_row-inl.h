// Inv-L1 from one model to a list of others, which need no packing. With transforms, a lane is a
// transform, and a register tile holds a few models by a few vectors of those. Without, a lane is a
// bin, and memory bounds the speed. See match_kernels.cpp.

inline constexpr std::size_t kRowModels = kHas32Registers ? 4 : 3;
inline constexpr std::size_t kRowVectors = kHas32Registers ? 6 : 3;
inline constexpr std::size_t kExcessLanes = round_up(kTransformCount, kBinLanes);
static_assert(kTransformCount % (kRowVectors * kOctetLanes) == 0);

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

/// Lane 8k + h is the row under the transform that `factors()` has at k and h, so that only the
/// first eight are applied byte by byte.
inline void permute(const Symmetry& symmetry, const std::uint16_t* values, PermutedRow& row) {
  const std::size_t bins = row.bins = symmetry.bins;
  const std::size_t transforms = row.transforms = symmetry.transforms();
  row.values = values;
  if (transforms == 1) {
    row.total = std::accumulate(values, values + bins, 0);
    return;
  }
  const auto& [turns, cycles, uncycles] = factors();
  const std::size_t octets = octets_in(bins);
  std::uint64_t* const table = row.storage.reserve(octets * kTransformCount + octets + bins + 3);
  std::uint64_t* const plain = table + octets * kTransformCount;
  std::uint64_t* const by_bin = plain + octets + 1;
  row.octets = table;
  write_bytes(values, values, bins, 0, plain);
  for (std::size_t h = 0; h < kOctet; ++h) {
    const std::uint16_t* images = symmetry.permutation(turns[h]).data();
    for (std::size_t bin = 0; bin < bins; ++bin)
      reinterpret_cast<std::uint8_t*>(by_bin + images[bin])[h] =
          reinterpret_cast<const std::uint8_t*>(plain)[bin];
  }
  by_bin[bins] = by_bin[bins + 1] = 0;
  for (std::size_t k = 0; k < cycles.size(); ++k) {
    // Spare lanes repeat the first ones.
    const std::uint16_t* images = symmetry.permutation(cycles[k % (transforms / kOctet)]).data();
    std::uint16_t last[kOctet];
    std::fill(std::copy(images + (octets - 1) * kOctet, images + bins, last), std::end(last), bins);
    for (std::size_t octet = 0; octet < octets; ++octet) {
      transpose(by_bin, octet + 1 < octets ? images + octet * kOctet : last,
                [&](std::size_t h) { return table + octet * kTransformCount + k * kOctet + h; });
    }
  }

  thread_local Excesses excesses;
  excesses.find(values, bins);
  row.total = excesses.total();
  row.places.assign(bins, 0);
  row.excesses.assign(kExcessLanes, 0);
  for (std::size_t lane = 0; lane < transforms; ++lane) {
    const auto turn = symmetry.permutation(turns[lane % kOctet]);
    const auto uncycle = symmetry.permutation(uncycles[lane / kOctet]);
    for (const auto entry : excesses.entries()) {
      std::uint16_t& place = row.places[uncycle[turn[entry.bin()]]];
      if (place == 0) {
        place = row.excesses.size() / kExcessLanes;
        row.excesses.resize(row.excesses.size() + kExcessLanes);
      }
      row.excesses[place * kExcessLanes + lane] = entry.value();
    }
  }
}

SHAPEDEX_FORMULA std::int32_t plain_l1(const PermutedRow& row, const std::uint16_t* model,
                                       const std::uint16_t* later) {
  const Bins d;
  auto total = hn::Zero(d);
  auto overlap = hn::Zero(d);
  const auto add = [&](std::size_t bin, hn::Vec<Bins> b) HWY_ATTR {
    total = hn::Add(total, b);
    overlap = hn::Add(overlap, hn::Min(hn::LoadU(d, row.values + bin), b));
  };
  if (row.bins < kBinLanes) {
    std::int32_t sum = 0;
    for (std::size_t bin = 0; bin < row.bins; ++bin) sum += std::abs(row.values[bin] - model[bin]);
    return sum;
  }
  const std::size_t last = row.bins - kBinLanes;
  std::size_t bin = 0;
  // Two cache lines at a time, since a checked search finds them in cache and the loop sets the
  // pace.
  constexpr std::size_t kLineBins = 32;
  for (; bin + 2 * kLineBins <= last; bin += 2 * kLineBins) {
    prefetch(later + bin);
    prefetch(later + bin + kLineBins);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 2 * kLineBins; i += kBinLanes)
      add(bin + i, hn::LoadU(d, model + bin + i));
  }
  for (; bin < last; bin += kBinLanes) {
    prefetch(later + bin);
    add(bin, hn::LoadU(d, model + bin));
  }
  // The last vector steps back to end with the descriptor.
  add(last, hn::IfThenZeroElse(hn::FirstN(d, bin - last), hn::LoadU(d, model + last)));
  return math::l1_from_overlap(row.total, sum_of_lanes(total), sum_of_lanes(overlap));
}

/// From the bytes' distance under each transform.
SHAPEDEX_FORMULA std::int32_t with_excesses(const PermutedRow& row, const std::uint16_t* model,
                                            const std::uint64_t* byte_l1, Excesses& excesses) {
  constexpr std::size_t kVectors = kExcessLanes / kBinLanes;
  const Bins d;
  excesses.find(model, row.bins);
  hn::Vec<Bins> sums[kVectors];
  for (auto& sum : sums) sum = hn::Zero(d);
  for (const auto entry : excesses.entries()) {
    const std::uint16_t* own = &row.excesses[row.places[entry.bin()] * kExcessLanes];
    for (std::size_t v = 0; v < kVectors; ++v)
      sums[v] =
          hn::Add(sums[v], hn::Min(hn::Set(d, entry.value()), hn::LoadU(d, own + v * kBinLanes)));
  }
  std::uint16_t overlaps[kExcessLanes];
  for (std::size_t v = 0; v < kVectors; ++v) hn::StoreU(sums[v], d, overlaps + v * kBinLanes);
  std::int32_t least = INT32_MAX;
  for (std::size_t t = 0; t < row.transforms; ++t) {
    least = std::min(least, static_cast<std::int32_t>(byte_l1[t]) +
                                math::l1_from_overlap(row.total, excesses.total(), overlaps[t]));
  }
  return least;
}

inline void match_row(const PermutedRow& row, DescriptorList columns, std::size_t offset,
                      std::int32_t* l1) {
  const auto model = [&](std::size_t i) {
    return columns[std::min(i, columns.size() - 1)] + offset;
  };
  if (row.transforms == 1) {
    for (std::size_t i = 0; i < columns.size(); ++i)
      l1[i] = plain_l1(row, model(i), model(i + kRowModels));
    return;
  }
  const std::size_t octets = octets_in(row.bins);
  const std::size_t stride = round_up(octets + 1, kOctetLanes);
  thread_local Scratch<std::uint64_t> scratch;
  thread_local Excesses thread_excesses;
  Excesses& excesses = thread_excesses;
  std::uint64_t* const bytes = scratch.reserve(kRowModels * stride);
  for (std::size_t first = 0; first < columns.size(); first += kRowModels) {
    const std::size_t count = std::min(kRowModels, columns.size() - first);
    for (std::size_t m = 0; m < kRowModels; ++m)
      write_bytes(model(first + m), model(first + m + 1), row.bins, 0, bytes + m * stride);

    const std::uint16_t* next[kRowModels];
    for (std::size_t m = 0; m < kRowModels; ++m) next[m] = model(first + kRowModels + m);
    const auto fetch_next = [&](std::size_t octet) {
      prefetch(next[octet % kRowModels] + octet * kOctet);
    };
    std::uint64_t byte_l1[kRowModels][kTransformCount];
    for (std::size_t t = 0; t < row.transforms; t += kRowVectors * kOctetLanes) {
      hn::Vec<Octets> sums[kRowModels][kRowVectors];
      clear(sums);
      add_octet_l1(bytes, stride, 1, row.octets + t, kTransformCount, octets, sums, fetch_next);
#pragma GCC unroll 32
      for (std::size_t i = 0; i < kRowModels * kRowVectors; ++i) {
        hn::StoreU(sums[i / kRowVectors][i % kRowVectors], Octets(),
                   &byte_l1[i / kRowVectors][t + i % kRowVectors * kOctetLanes]);
      }
    }
    for (std::size_t m = 0; m < count; ++m) {
      std::int32_t least = INT32_MAX;
      for (std::size_t t = 0; t < row.transforms; ++t)
        least = std::min(least, static_cast<std::int32_t>(byte_l1[m][t]));
      l1[first + m] = least > l1[first + m]
                          ? least
                          : with_excesses(row, model(first + m), byte_l1[m], excesses);
    }
  }
}
