#include "host/eval/matrix_file.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <cstring>

#include "host/io/npy.h"

namespace shapedex {

SquareMatrix::SquareMatrix(std::string_view bytes, MatrixFormat format,
                           const std::function<void()>& on_progress)
    : bytes_(bytes) {
  if (format == MatrixFormat::kNpy) {
    read_npy_header();
  } else if (format == MatrixFormat::kBare) {
    size_ = std::lround(std::sqrt(static_cast<double>(bytes.size()) / sizeof(float)));
    if (size_ * size_ * sizeof(float) != bytes.size()) {
      throw DataError(fmt::format(
          "the matrix has the wrong size: {} bytes are not N x N float32 for any N", bytes.size()));
    }
  } else {
    for (bytes = without_byte_order_mark(bytes); !bytes.empty(); on_progress()) {
      if (const std::string_view line = trimmed(take_line(bytes)); !line.empty())
        lines_.push_back(line);
    }
    size_ = lines_.size();
  }
}

void SquareMatrix::read_npy_header() {
  const NpyHeader header = NpyHeader::take(bytes_);
  if (header.type != "<f4" && header.type != "<f8")
    throw DataError(fmt::format("its values are '{}', not float32 or float64", header.type));
  if (header.shape.size() != 2 || header.shape[0] != header.shape[1]) {
    throw DataError(fmt::format("the matrix has the wrong size: {} is not square",
                                fmt::join(header.shape, " x ")));
  }
  size_ = header.shape[0];
  value_bytes_ = header.type == "<f4" ? sizeof(float) : sizeof(double);
  is_by_column_ = header.fortran_order;
  if (size_ > 0 && bytes_.size() / value_bytes_ / size_ < size_) {
    throw DataError(fmt::format(
        "the file has the wrong size for its {0} x {0} matrix: it was cut short", size_));
  }
}

std::vector<float> SquareMatrix::text_row(std::size_t row) const {
  std::vector<float> values;
  for (std::string_view line = lines_[row]; !line.empty();) {
    const std::size_t end = std::min(line.find(','), line.size());
    const std::string_view cell = trimmed(line.substr(0, end));
    double value = 0;
    const auto [after, error] = std::from_chars(cell.begin(), cell.end(), value);
    if (error != std::errc() || after != cell.end()) {
      throw DataError(fmt::format("row {}: expected numbers between commas, found '{}'", row + 1,
                                  cell.substr(0, 40)));
    }
    values.push_back(static_cast<float>(value));
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  if (values.size() != size_) {
    throw DataError(fmt::format("the matrix has the wrong size: {} rows, but {} values in row {}",
                                size_, values.size(), row + 1));
  }
  return values;
}

std::vector<float> SquareMatrix::row(std::size_t row) const {
  std::vector<float> values = lines_.empty() ? std::vector<float>(size_) : text_row(row);
  for (std::size_t column = 0; column < size_; ++column) {
    if (lines_.empty()) {
      const char* at =
          &bytes_[(is_by_column_ ? column * size_ + row : row * size_ + column) * value_bytes_];
      double wide = 0;
      if (value_bytes_ == sizeof wide) {
        std::memcpy(&wide, at, sizeof wide);
        values[column] = static_cast<float>(wide);
      } else {
        std::memcpy(&values[column], at, sizeof(float));
      }
    }
    if (std::isnan(values[column]) && column != row)
      throw DataError(fmt::format("row {}, column {} is not a number", row + 1, column + 1));
  }
  return values;
}

std::optional<std::vector<std::string>> read_row_names(const fs::path& matrix) {
  if (!fs::exists(row_names_path(matrix))) return std::nullopt;
  const std::string text = read_file(row_names_path(matrix));
  if (fs::exists(column_names_path(matrix)) && read_file(column_names_path(matrix)) != text) {
    throw DataError("its rows and columns are different models, and scoring needs them the same");
  }
  std::vector<std::string> names;
  for (std::string_view rest = without_byte_order_mark(text); !rest.empty();) {
    if (const std::string_view line = take_line(rest); !line.empty()) names.emplace_back(line);
  }
  return names;
}

}  // namespace shapedex
