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

inline constexpr bool kHas32Registers = HWY_ARCH_ARM_A64 || Floats::kCount == 16;

constexpr std::size_t round_up(std::size_t count, std::size_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}
