// The members of any plain struct, so that no list of them has to be kept in step with it.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>

namespace shapedex {

/// Stands for a member's initialiser, of whatever type, where nothing is evaluated.
struct AnyInitialiser {
  template <class T>
  operator T() const;
};

/// A struct has as many members as it takes initialisers.
template <class T, class... Initialisers>
constexpr std::size_t member_count() {
  if constexpr (requires { T{Initialisers()..., AnyInitialiser()}; }) {
    return member_count<T, Initialisers..., AnyInitialiser>();
  } else {
    return sizeof...(Initialisers);
  }
}

/// References to the members of an aggregate that has no base class and no C array.
template <class T>
requires std::is_aggregate_v<T>
auto members_of(T& value) {
  constexpr std::size_t kCount = member_count<std::remove_const_t<T>>();
  static_assert(kCount >= 1 && kCount <= 16, "add a line below, or overload members_of");
#define SHAPEDEX_TIE(count, ...)     \
  if constexpr (kCount == (count)) { \
    auto& [__VA_ARGS__] = value;     \
    return std::tie(__VA_ARGS__);    \
  }
  SHAPEDEX_TIE(1, a)
  SHAPEDEX_TIE(2, a, b)
  SHAPEDEX_TIE(3, a, b, c)
  SHAPEDEX_TIE(4, a, b, c, d)
  SHAPEDEX_TIE(5, a, b, c, d, e)
  SHAPEDEX_TIE(6, a, b, c, d, e, f)
  SHAPEDEX_TIE(7, a, b, c, d, e, f, g)
  SHAPEDEX_TIE(8, a, b, c, d, e, f, g, h)
  SHAPEDEX_TIE(9, a, b, c, d, e, f, g, h, i)
  SHAPEDEX_TIE(10, a, b, c, d, e, f, g, h, i, j)
  SHAPEDEX_TIE(11, a, b, c, d, e, f, g, h, i, j, k)
  SHAPEDEX_TIE(12, a, b, c, d, e, f, g, h, i, j, k, l)
  SHAPEDEX_TIE(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  SHAPEDEX_TIE(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  SHAPEDEX_TIE(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  SHAPEDEX_TIE(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
#undef SHAPEDEX_TIE
}

}  // namespace shapedex
