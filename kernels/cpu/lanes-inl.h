// A SIMD vector as a number type for the formulas in kernels/math. See simd.cpp.

template <class T>
struct Lanes {
  using Tag = hn::ScalableTag<T>;
  static constexpr std::size_t kCount = hn::MaxLanes(Tag());

  hn::Vec<Tag> v;

  Lanes() = default;
  SHAPEDEX_FORMULA explicit Lanes(double value) : v(hn::Set(Tag(), static_cast<T>(value))) {}
  SHAPEDEX_FORMULA explicit Lanes(hn::Vec<Tag> vector) : v(vector) {}

  static SHAPEDEX_FORMULA Lanes load(const T* from) { return Lanes(hn::LoadU(Tag(), from)); }
  SHAPEDEX_FORMULA void store(T* to) const { hn::StoreU(v, Tag(), to); }
  [[nodiscard]] SHAPEDEX_FORMULA T sum() const { return hn::GetLane(hn::SumOfLanes(Tag(), v)); }
};

using Floats = Lanes<float>;
using Doubles = Lanes<double>;

// Not friends: GCC would compile those for the baseline instruction set.
#define SHAPEDEX_BINARY(name, operation)                   \
  template <class T>                                       \
  SHAPEDEX_FORMULA Lanes<T> name(Lanes<T> a, Lanes<T> b) { \
    return Lanes<T>(hn::operation(a.v, b.v));              \
  }
SHAPEDEX_BINARY(operator+, Add)
SHAPEDEX_BINARY(operator-, Sub)
SHAPEDEX_BINARY(operator*, Mul)
SHAPEDEX_BINARY(operator/, Div)
SHAPEDEX_BINARY(minimum, Min)
SHAPEDEX_BINARY(maximum, Max)
SHAPEDEX_BINARY(copy_sign, CopySign)
#undef SHAPEDEX_BINARY

template <class T>
SHAPEDEX_FORMULA Lanes<T> absolute(Lanes<T> a) {
  return Lanes<T>(hn::Abs(a.v));
}

template <class T>
SHAPEDEX_FORMULA Lanes<T> square_root(Lanes<T> a) {
  return Lanes<T>(hn::Sqrt(a.v));
}

template <class T>
SHAPEDEX_FORMULA Lanes<T> inverse_root(Lanes<T> a) {
  return Lanes<T>(1) / square_root(a);
}

template <class T>
SHAPEDEX_FORMULA Lanes<T> arctangent(Lanes<T> a) {
  return Lanes<T>(hn::Atan(typename Lanes<T>::Tag(), a.v));
}

template <class T>
SHAPEDEX_FORMULA Lanes<T> ceiling(Lanes<T> a) {
  return Lanes<T>(hn::Ceil(a.v));
}

template <class T>
SHAPEDEX_FORMULA Lanes<T> if_less(Lanes<T> a, Lanes<T> b, Lanes<T> yes, Lanes<T> no) {
  return Lanes<T>(hn::IfThenElse(hn::Lt(a.v, b.v), yes.v, no.v));
}

/// Moves the chosen 32-bit lanes of vectors to their front. Below AVX-512, Highway 1.0's Compress
/// rebuilds its table on the stack at every call, which made it most of the time of drawing.
template <class Tag>
class Compressor {
 public:
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_SCALAR
  SHAPEDEX_FORMULA explicit Compressor(hn::Mask<Tag> chosen) : chosen_(chosen) {}
  SHAPEDEX_FORMULA hn::Vec<Tag> operator()(hn::Vec<Tag> v) const {
    return hn::Compress(v, chosen_);
  }

 private:
  hn::Mask<Tag> chosen_;
#else
  SHAPEDEX_FORMULA explicit Compressor(hn::Mask<Tag> chosen) {
    std::uint8_t bits[8];
    hn::StoreMaskBits(Tag(), chosen, bits);
    order_ = hn::SetTableIndices(Tag(), kOrders[bits[0]].data());
  }
  SHAPEDEX_FORMULA hn::Vec<Tag> operator()(hn::Vec<Tag> v) const {
    return hn::TableLookupLanes(v, order_);
  }

 private:
  static constexpr auto kOrders = [] {
    std::array<std::array<std::int32_t, Floats::kCount>, 1U << Floats::kCount> orders{};
    for (std::size_t bits = 0; bits < orders.size(); ++bits) {
      for (std::size_t lane = 0, count = 0; lane < Floats::kCount; ++lane) {
        if ((bits >> lane & 1) != 0) orders[bits][count++] = static_cast<std::int32_t>(lane);
      }
    }
    return orders;
  }();

  decltype(hn::SetTableIndices(Tag(), kOrders[0].data())) order_;
#endif
};

inline constexpr bool kHas32Registers = HWY_ARCH_ARM_A64 || Floats::kCount == 16;

constexpr std::size_t round_up(std::size_t count, std::size_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}
