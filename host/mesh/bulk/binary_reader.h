#pragma once

#include <fmt/core.h>

#include <bit>
#include <string_view>

#include "host/mesh/scalar_type.h"
#include "shapedex/error.h"

namespace shapedex {

/// Numbers from the binary part of a file, one after another.
class BinaryReader {
 public:
  BinaryReader(std::string_view file, std::size_t offset, std::endian order)
      : begin_(file.data()), at_(begin_ + offset), end_(begin_ + file.size()), order_(order) {}

  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }
  [[nodiscard]] std::endian order() const { return order_; }

  const char* take(std::uint64_t bytes) {
    if (bytes > rest().size()) fail("the file ends too soon (is it truncated?)");
    at_ += bytes;
    return at_ - bytes;
  }

  template <class T>
  T next() {
    return load<T>(take(sizeof(T)), order_);
  }

  double number(ScalarType type) { return load_scalar(type, take(size_of(type)), order_); }

  std::uint32_t count(ScalarType type) {
    const double value = number(type);
    if (!(value >= 0 && value <= UINT32_MAX) || value != static_cast<std::uint32_t>(value)) {
      fail(fmt::format("expected a count or a vertex number, found {}", value));
    }
    return static_cast<std::uint32_t>(value);
  }

  /// Throws a DataError that starts with the position.
  [[noreturn]] void fail(std::string_view cause) const {
    throw DataError(fmt::format("byte {}: {}", at_ - begin_, cause));
  }

 private:
  const char* begin_;
  const char* at_;
  const char* end_;
  std::endian order_;
};

}  // namespace shapedex
