#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "host/search/matrix_format.h"

namespace shapedex {

/// The bytes of a matrix, read a row at a time. Messages do not name the file.
class MatrixFile {
 public:
  /// A bare file has no shape of its own: it has `bare_columns`, or is square if that is 0. Calls
  /// `on_progress` now and then if it has to read through the bytes.
  MatrixFile(
      std::string_view bytes, MatrixFormat format, std::size_t bare_columns = 0,
      const std::function<void()>& on_progress = [] {});
  MatrixFile(const MatrixFile&) = delete;
  MatrixFile& operator=(const MatrixFile&) = delete;

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  /// Throws a DataError for a value that is not a number, unless it is on a square's diagonal.
  [[nodiscard]] std::vector<float> row(std::size_t row) const;

 private:
  void read_npy_header();
  void find_bare_shape(std::size_t columns);
  void find_lines(const std::function<void()>& on_progress);
  [[nodiscard]] std::vector<float> text_row(std::size_t row) const;
  [[nodiscard]] std::vector<float> binary_row(std::size_t row) const;

  std::string_view bytes_;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t value_bytes_ = sizeof(float);
  bool is_by_column_ = false;
  std::string decoded_;                  // Text that came as UTF-16.
  std::vector<std::string_view> lines_;  // Of a text file.
  std::string_view separators_;
};

/// Also takes the endings of SHREC's text form, which is read like CSV.
MatrixFormat readable_matrix_format(const fs::path& file);

}  // namespace shapedex
