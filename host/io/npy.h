// NumPy's .npy header.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace shapedex {

struct NpyHeader {
  std::string type;  ///< As NumPy spells it, such as "<f4".
  std::vector<std::uint64_t> shape;
  bool fortran_order = false;

  [[nodiscard]] std::string bytes() const;
  /// Reads a header off the front of `file`. Throws a DataError.
  static NpyHeader take(std::string_view& file);
};

}  // namespace shapedex
