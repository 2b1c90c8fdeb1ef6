// The last steps of making and of comparing compact codes: see kernels/code.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/portable.h"

namespace shapedex::kernels::math {

/// A bin of a density's square root at length 1. The floor keeps denormals out, which are slow.
SHAPEDEX_FORMULA float unit_root(double sum, double inverse_total) {
  const auto share = static_cast<float>(sum * inverse_total);
  return std::sqrt(share > 1e-30F ? share : 1e-30F);
}

/// What projected values are multiplied by, from the sum of their squares. 0 if that is 0 or NaN.
template <class T>
SHAPEDEX_FORMULA T code_factor(T squares, T length, T least_length) {
  const T found = std::sqrt(squares);
  return found > 0 ? length / (found > least_length ? found : least_length) : 0;
}

/// Rounds halves to even, so that opposite values stay opposite. NaN gives 0.
template <class T>
SHAPEDEX_FORMULA std::int8_t code_byte(T value) {
  const T rounded = std::rint(value);
  return static_cast<std::int8_t>(rounded > 127     ? 127
                                  : rounded >= -127 ? rounded
                                  : rounded < 0     ? -127
                                                    : 0);
}

/// Each step is correctly rounded and none can be fused, so every device gives the same bits.
SHAPEDEX_FORMULA float code_distance(float scale, std::int32_t square) {
  return scale * std::sqrt(static_cast<float>(square));
}

/// Orders pairs by their squared distance, and then by the other model's number.
using CodeKey = unsigned long long;  // The type that CUDA's atomics take.

SHAPEDEX_FORMULA CodeKey code_key(std::int32_t square, std::uint32_t other) {
  return static_cast<CodeKey>(square) << 32 | other;
}

SHAPEDEX_FORMULA std::int32_t square_of(CodeKey key) {
  return static_cast<std::int32_t>(key >> 32);
}

}  // namespace shapedex::kernels::math
