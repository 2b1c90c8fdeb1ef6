#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/search/matrix_format.h"

namespace shapedex {

/// The bytes of a square matrix, read a row at a time. Messages do not name the file.
class SquareMatrix {
 public:
  /// Calls `on_progress` now and then if it has to read through the bytes.
  SquareMatrix(
      std::string_view bytes, MatrixFormat format,
      const std::function<void()>& on_progress = [] {});

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Throws a DataError for a value that is not a number.
  [[nodiscard]] std::vector<float> row(std::size_t row) const;

 private:
  void read_npy_header();
  [[nodiscard]] std::vector<float> text_row(std::size_t row) const;

  std::string_view bytes_;
  std::size_t size_ = 0;
  std::size_t value_bytes_ = sizeof(float);
  bool is_by_column_ = false;
  std::vector<std::string_view> lines_;  // Of a CSV file.
};

/// The names in FILE.rows.txt, if there is one. FILE.columns.txt must agree with it.
std::optional<std::vector<std::string>> read_row_names(const fs::path& matrix);

}  // namespace shapedex
