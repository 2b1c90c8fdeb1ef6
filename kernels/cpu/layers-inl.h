// A 16-bit value as two layers: a byte, min(value, 255), and the excess over that. Both rise with
// the value, so an L1 distance is exactly that of the bytes plus that of the excesses. One
// instruction compares twice as many bytes as 16-bit values, and few bins have an excess: at most
// 256, and mostly under 5%. See match_kernels.cpp.

using Bins = hn::ScalableTag<std::uint16_t>;
using Octets = hn::ScalableTag<std::uint64_t>;
inline constexpr std::size_t kBinLanes = hn::MaxLanes(Bins());
inline constexpr std::size_t kOctetLanes = hn::MaxLanes(Octets());
inline constexpr std::uint16_t kFullByte = 255;

constexpr std::size_t octets_in(std::size_t bins) { return (bins + kOctet - 1) / kOctet; }

/// The L1 distance of each lane's eight bytes. Highway 1.0 has no name for x86's instruction.
SHAPEDEX_FORMULA hn::Vec<Octets> octet_l1(hn::Vec<Octets> a, hn::Vec<Octets> b) {
#if HWY_TARGET == HWY_AVX3
  return {_mm512_sad_epu8(a.raw, b.raw)};
#elif HWY_TARGET == HWY_AVX2
  return {_mm256_sad_epu8(a.raw, b.raw)};
#elif HWY_TARGET == HWY_SSE4
  return {_mm_sad_epu8(a.raw, b.raw)};
#else
  std::uint64_t lanes[2][kOctetLanes];
  hn::StoreU(a, Octets(), lanes[0]);
  hn::StoreU(b, Octets(), lanes[1]);
  for (std::size_t lane = 0; lane < kOctetLanes; ++lane) {
    const auto* x = reinterpret_cast<const std::uint8_t*>(&lanes[0][lane]);
    const auto* y = reinterpret_cast<const std::uint8_t*>(&lanes[1][lane]);
    int sum = 0;
    for (std::size_t i = 0; i < kOctet; ++i) sum += std::abs(x[i] - y[i]);
    lanes[0][lane] = sum;
  }
  return hn::LoadU(Octets(), lanes[0]);
#endif
}

/// Adds to `sums[s][v]` the distances of octets `single[step][s]` from vectors `many[step][v]`.
/// Bound by vector integer operations: two for 8 comparisons in each lane.
template <std::size_t kSingles, std::size_t kVectors, class Meanwhile>
SHAPEDEX_FORMULA void add_octet_l1(const std::uint64_t* single, std::size_t single_stride,
                                   std::size_t single_step, const std::uint64_t* many,
                                   std::size_t many_step, std::size_t steps,
                                   hn::Vec<Octets> (&sums)[kSingles][kVectors],
                                   const Meanwhile& meanwhile) {
  const Octets d;
#pragma GCC unroll 2
  for (std::size_t step = 0; step < steps; ++step, single += single_step, many += many_step) {
    meanwhile(step);
    hn::Vec<Octets> b[kVectors];
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) b[v] = hn::Load(d, many + v * kOctetLanes);
#pragma GCC unroll 8
    for (std::size_t s = 0; s < kSingles; ++s) {
      const auto a = hn::Set(d, single[s * single_stride]);
#pragma GCC unroll 8
      for (std::size_t v = 0; v < kVectors; ++v)
        sums[s][v] = hn::Add(sums[s][v], octet_l1(a, b[v]));
    }
  }
}

template <std::size_t kSingles, std::size_t kVectors>
SHAPEDEX_FORMULA void clear(hn::Vec<Octets> (&sums)[kSingles][kVectors]) {
#pragma GCC unroll 32
  for (std::size_t i = 0; i < kSingles * kVectors; ++i)
    sums[i / kVectors][i % kVectors] = hn::Zero(Octets());
}

/// Models lie all over an index, where the processor cannot foresee them.
SHAPEDEX_FORMULA void prefetch(const void* values) { __builtin_prefetch(values, 0, 2); }

/// Writes the bytes of `values >> shift`, and zeros to fill `octets_in(bins) + 1` octets. Meanwhile
/// it fetches as many values from `later`.
SHAPEDEX_FORMULA void write_bytes(const std::uint16_t* values, const std::uint16_t* later,
                                  std::size_t bins, int shift, std::uint64_t* octets) {
  octets[octets_in(bins) - 1] = octets[octets_in(bins)] = 0;
  auto* const out = reinterpret_cast<std::uint8_t*>(octets);
  const Bins d;
  const hn::Rebind<std::uint8_t, Bins> bytes;
  const auto write = [&](std::size_t bin) HWY_ATTR {
    prefetch(later + bin);
    const auto low =
        hn::Min(hn::ShiftRightSame(hn::LoadU(d, values + bin), shift), hn::Set(d, kFullByte));
    hn::StoreU(hn::DemoteTo(bytes, hn::BitCast(hn::RebindToSigned<Bins>(), low)), bytes, out + bin);
  };
  if (bins < kBinLanes) {
    for (std::size_t bin = 0; bin < bins; ++bin)
      out[bin] = std::min<int>(values[bin] >> shift, kFullByte);
    return;
  }
  for (std::size_t bin = 0; bin + kBinLanes < bins; bin += kBinLanes) write(bin);
  write(bins - kBinLanes);
}

/// Makes byte j of `by_bin[bins[i]]` byte i of octet j. Octets go to `out(j)` two at a time. It may
/// read one octet past `by_bin`.
template <class Out>
SHAPEDEX_FORMULA void transpose(const std::uint64_t* by_bin, const std::uint16_t* bins,
                                const Out& out) {
  const auto bytes = [&](std::size_t i) {
    return reinterpret_cast<const std::uint8_t*>(by_bin + bins[i]);
  };
#if HWY_TARGET == HWY_SCALAR
  for (std::size_t j = 0; j < kOctet; ++j) {
    for (std::size_t i = 0; i < kOctet; ++i)
      reinterpret_cast<std::uint8_t*>(out(j - j % 2) + j % 2)[i] = bytes(i)[j];
  }
#else
  const hn::Full128<std::uint8_t> d8;
  const hn::Full128<std::uint16_t> d16;
  const hn::Full128<std::uint32_t> d32;
  const hn::Full128<std::uint64_t> d64;
  const auto two = [&](std::size_t i) HWY_ATTR {
    return hn::BitCast(
        d16, hn::InterleaveLower(d8, hn::LoadU(d8, bytes(i)), hn::LoadU(d8, bytes(i + 1))));
  };
  const auto store = [&](auto low, auto high, std::size_t j) HWY_ATTR {
    const auto a = hn::BitCast(d32, low);
    const auto b = hn::BitCast(d32, high);
    hn::StoreU(hn::BitCast(d64, hn::InterleaveLower(d32, a, b)), d64, out(j));
    hn::StoreU(hn::BitCast(d64, hn::InterleaveUpper(d32, a, b)), d64, out(j + 2));
  };
  const auto a = two(0);
  const auto b = two(2);
  const auto c = two(4);
  const auto d = two(6);
  store(hn::InterleaveLower(d16, a, b), hn::InterleaveLower(d16, c, d), 0);
  store(hn::InterleaveUpper(d16, a, b), hn::InterleaveUpper(d16, c, d), 4);
#endif
}

/// The bins of one descriptor that have an excess.
class Excesses {
 public:
  struct Entry {
    std::uint32_t bits;

    [[nodiscard]] std::size_t bin() const { return bits >> 16; }
    [[nodiscard]] std::uint16_t value() const { return bits; }
  };

  void find(const std::uint16_t* values, std::size_t bins) {
    using Words = hn::ScalableTag<std::int32_t>;
    constexpr std::size_t kLanes = hn::MaxLanes(Words());
    const Words d;
    Entry* const entries = storage_.reserve(bins + kLanes);
    std::size_t count = 0;
    std::size_t bin = 0;
    auto base = hn::Sub(hn::ShiftLeft<16>(hn::Iota(d, 0)), hn::Set(d, kFullByte));
    for (; bin + kLanes <= bins; bin += kLanes) {
      const auto value =
          hn::PromoteTo(d, hn::LoadU(hn::Rebind<std::uint16_t, Words>(), values + bin));
      const auto has_excess = hn::Gt(value, hn::Set(d, kFullByte));
      hn::StoreU(Compressor<Words>(has_excess)(hn::Add(base, value)), d,
                 reinterpret_cast<std::int32_t*>(entries + count));
      count += hn::CountTrue(d, has_excess);
      base = hn::Add(base, hn::Set(d, kLanes << 16));
    }
    for (; bin < bins; ++bin) {
      entries[count].bits = (bin << 16) + values[bin] - kFullByte;
      count += values[bin] > kFullByte ? 1 : 0;
    }
    entries_ = {entries, count};
    total_ = 0;
    for (const Entry entry : entries_) total_ += entry.value();
  }

  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] std::int32_t total() const { return total_; }

 private:
  Scratch<Entry> storage_;
  std::span<const Entry> entries_;
  std::int32_t total_ = 0;
};
