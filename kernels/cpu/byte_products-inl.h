// Sums of the products of unsigned and signed bytes, within each lane. Highway 1.0 has no such
// operation. See code_kernels.cpp.

#undef SHAPEDEX_HAS_PAIR_PRODUCTS
#define SHAPEDEX_HAS_PAIR_PRODUCTS (HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4)

using WordTag = hn::ScalableTag<std::int32_t>;
using Words = hn::Vec<WordTag>;
inline constexpr std::size_t kWordLanes = hn::MaxLanes(WordTag());

/// A way to multiply has a type of lane, `add(sums, unsigned bytes, signed bytes)`, and `Wide`, the
/// way of the same processor that has 32-bit lanes.
template <class T>
struct ProductLanes {
  using Lane = T;
  using Tag = hn::ScalableTag<T>;
  using Sums = hn::Vec<Tag>;
  static constexpr std::size_t kLanes = hn::MaxLanes(Tag());
  /// Vectors of 32-bit lanes that it takes to cover as many.
  static constexpr std::size_t kWideVectors = kLanes / kWordLanes;
};

#if SHAPEDEX_HAS_PAIR_PRODUCTS

#undef SHAPEDEX_X86
#if HWY_TARGET <= HWY_AVX3
#define SHAPEDEX_X86(operation) _mm512_##operation
#elif HWY_TARGET == HWY_AVX2
#define SHAPEDEX_X86(operation) _mm256_##operation
#else
#define SHAPEDEX_X86(operation) _mm_##operation
#endif

// Given an intrinsic, GCC regroups the sums and spills them, or copies each one at every step.
#undef SHAPEDEX_ADD_IN_PLACE
#if HWY_TARGET <= HWY_AVX2 || defined(__AVX__)
#define SHAPEDEX_ADD_IN_PLACE(add, sums, terms) asm("v" add " %1, %0, %0" : "+v"(sums) : "v"(terms))
#else
#define SHAPEDEX_ADD_IN_PLACE(add, sums, terms) asm(add " %1, %0" : "+x"(sums) : "x"(terms))
#endif

// In both of these, each two neighbouring products must add up to what 16 bits hold.
struct QuadProducts : ProductLanes<std::int32_t> {
  using Wide = QuadProducts;

  static SHAPEDEX_FORMULA Sums add(Sums sums, Words unsigned_bytes, Words signed_bytes) {
    const auto pairs = SHAPEDEX_X86(maddubs_epi16)(unsigned_bytes.raw, signed_bytes.raw);
    const auto quads = SHAPEDEX_X86(madd_epi16)(pairs, SHAPEDEX_X86(set1_epi16)(1));
    SHAPEDEX_ADD_IN_PLACE("paddd", sums.raw, quads);
    return sums;
  }
};

// Sums wrap, which does no harm where the result fits.
struct PairProducts : ProductLanes<std::int16_t> {
  using Wide = QuadProducts;

  static SHAPEDEX_FORMULA Sums add(Sums sums, Words unsigned_bytes, Words signed_bytes) {
    const auto pairs = SHAPEDEX_X86(maddubs_epi16)(unsigned_bytes.raw, signed_bytes.raw);
    SHAPEDEX_ADD_IN_PLACE("paddw", sums.raw, pairs);
    return sums;
  }
};

// In assembly, since the intrinsic would need all kernels compiled for two more targets.
struct VnniProducts : ProductLanes<std::int32_t> {
  using Wide = VnniProducts;

  static SHAPEDEX_FORMULA Sums add(Sums sums, Words unsigned_bytes, Words signed_bytes) {
#if HWY_TARGET <= HWY_AVX3
    asm("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(unsigned_bytes.raw), "v"(signed_bytes.raw));
#else
    asm("%{vex%} vpdpbusd %2, %1, %0"
        : "+x"(sums.raw)
        : "x"(unsigned_bytes.raw), "x"(signed_bytes.raw));
#endif
    return sums;
  }
};

using UsualProducts = PairProducts;

#else

struct UsualProducts : ProductLanes<std::int32_t> {
  using Wide = UsualProducts;

  template <int Byte = 0>
  static SHAPEDEX_FORMULA Sums add(Sums sums, Words unsigned_bytes, Words signed_bytes) {
    const Words a = hn::And(hn::ShiftRight<8 * Byte>(unsigned_bytes), hn::Set(WordTag(), 0xFF));
    const Words b = hn::ShiftRight<24>(hn::ShiftLeft<24 - 8 * Byte>(signed_bytes));
    sums = hn::Add(sums, hn::Mul(a, b));
    if constexpr (Byte < 3) sums = add<Byte + 1>(sums, unsigned_bytes, signed_bytes);
    return sums;
  }
};

#endif

/// One of the `kWideVectors` parts of some sums.
template <class Products>
SHAPEDEX_FORMULA Words widened(typename Products::Sums sums, [[maybe_unused]] std::size_t part) {
#if SHAPEDEX_HAS_PAIR_PRODUCTS
  if constexpr (Products::kWideVectors == 2) {
    const hn::Half<typename Products::Tag> half;
    return hn::PromoteTo(WordTag(),
                         part == 0 ? hn::LowerHalf(half, sums) : hn::UpperHalf(half, sums));
  }
#endif
  return hn::BitCast(WordTag(), sums);
}
