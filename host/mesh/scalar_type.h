// The number types of binary files.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace shapedex {

enum class ScalarType { kInt8, kUint8, kInt16, kUint16, kInt32, kUint32, kFloat32, kFloat64 };

inline std::size_t size_of(ScalarType type) {
  static constexpr std::uint8_t kSizes[] = {1, 1, 2, 2, 4, 4, 4, 8};
  return kSizes[static_cast<int>(type)];
}

/// From any alignment.
template <class T>
T load(const char* at, std::endian order = std::endian::little) {
  T value;
  std::memcpy(&value, at, sizeof value);
  if (order == std::endian::native) return value;
  std::array<char, sizeof(T)> bytes;
  for (std::size_t i = 0; i < sizeof(T); ++i) bytes[i] = at[sizeof(T) - 1 - i];
  return std::bit_cast<T>(bytes);
}

inline double load_scalar(ScalarType type, const char* at,
                          std::endian order = std::endian::little) {
  switch (type) {
    case ScalarType::kInt8:
      return load<std::int8_t>(at);
    case ScalarType::kUint8:
      return load<std::uint8_t>(at);
    case ScalarType::kInt16:
      return load<std::int16_t>(at, order);
    case ScalarType::kUint16:
      return load<std::uint16_t>(at, order);
    case ScalarType::kInt32:
      return load<std::int32_t>(at, order);
    case ScalarType::kUint32:
      return load<std::uint32_t>(at, order);
    case ScalarType::kFloat32:
      return load<float>(at, order);
    default:
      return load<double>(at, order);
  }
}

}  // namespace shapedex
