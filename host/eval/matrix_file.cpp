#include "host/eval/matrix_file.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <optional>

#include "host/io/csv.h"
#include "host/io/npy.h"
#include "host/mesh/scalar_type.h"
#include "host/mesh/unicode.h"

namespace shapedex {
namespace {

// Some SHREC tracks call their text files .matrix too.
bool is_text(std::string_view bytes) {
  const std::string_view start = without_byte_order_mark(bytes).substr(0, 256);
  const auto is_character = [](char c) {
    return (c >= ' ' && c <= '~') || std::isspace(static_cast<unsigned char>(c)) != 0;
  };
  return std::ranges::all_of(start, is_character) &&
         start.find_first_of(",; \t") != std::string_view::npos;
}

std::string_view separators_in(std::string_view line) {
  if (line.find(';') != std::string_view::npos) return ";";
  const std::size_t comma = line.find(',');
  if (comma == std::string_view::npos) return " \t";
  // In "0,5 1,5" the commas are not what separates.
  const std::string_view second =
      trimmed(line.substr(comma + 1, line.find(',', comma + 1) - comma - 1));
  return second.find_first_of(" \t") == std::string_view::npos ? "," : " \t";
}

std::optional<double> number_in(std::string_view cell, bool has_decimal_comma) {
  if (cell.starts_with('+')) cell.remove_prefix(1);
  const char point = has_decimal_comma && cell.find(',') != std::string_view::npos ? ',' : '.';
  double value = 0;
  const auto [after, error] = fast_float::from_chars_advanced(
      cell.begin(), cell.end(), value,
      fast_float::parse_options(fast_float::chars_format::general, point));
  return error == std::errc() && after == cell.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

MatrixFile::MatrixFile(std::string_view bytes, MatrixFormat format, std::size_t bare_columns,
                       const std::function<void()>& on_progress)
    : bytes_(bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    decode_marked_utf16(decoded_ = bytes);
    if (is_text(decoded_)) bytes_ = decoded_;
  }
  if (format == MatrixFormat::kNpy) {
    read_npy_header();
  } else if (format == MatrixFormat::kBare && !is_text(bytes_)) {
    find_bare_shape(bare_columns);
  } else {
    find_lines(on_progress);
  }
}

void MatrixFile::find_lines(const std::function<void()>& on_progress) {
  for (std::string_view rest = without_byte_order_mark(bytes_); !rest.empty(); on_progress()) {
    std::string_view line = trimmed(take_line(rest));
    // A spreadsheet writes the empty cells beside and below the numbers too.
    line = line.substr(0, line.find_last_not_of(",; \t") + 1);
    if (!line.empty() && line != "#" && !line.starts_with("# ")) lines_.push_back(line);
  }
  rows_ = lines_.size();
  if (rows_ == 0) return;
  separators_ = separators_in(lines_[0]);
  columns_ = text_row(0).size();
}

void MatrixFile::find_bare_shape(std::size_t columns) {
  const std::size_t values = bytes_.size() / sizeof(float);
  rows_ = columns > 0 ? values / columns : std::lround(std::sqrt(static_cast<double>(values)));
  columns_ = columns > 0 ? columns : rows_;
  if (rows_ * columns_ * sizeof(float) == bytes_.size()) return;
  throw DataError(
      fmt::format("the matrix has the wrong size: {} bytes are not N x {} float32 for any N",
                  bytes_.size(), columns > 0 ? std::to_string(columns) : "N"));
}

void MatrixFile::read_npy_header() {
  const NpyHeader header = NpyHeader::take(bytes_);
  if (header.type != "<f2" && header.type != "<f4" && header.type != "<f8")
    throw DataError(
        fmt::format("its values are '{}', not float16, float32 or float64", header.type));
  if (header.shape.size() != 2)
    throw DataError(fmt::format("it has {} dimensions, not 2", header.shape.size()));
  rows_ = header.shape[1] == 0 ? 0 : header.shape[0];
  columns_ = header.shape[1];
  value_bytes_ = header.type.back() - '0';
  is_by_column_ = header.fortran_order;
  if (rows_ > 0 && bytes_.size() / value_bytes_ / rows_ < columns_) {
    throw DataError(fmt::format(
        "the file has the wrong size for its {} x {} matrix: it was cut short", rows_, columns_));
  }
}

std::vector<float> MatrixFile::text_row(std::size_t row) const {
  CsvReader reader(lines_[row], separators_, row + 1);
  reader.next_row();
  std::vector<float> values;
  values.reserve(columns_);
  while (const auto cell = reader.next_cell()) {
    const std::optional<double> value = number_in(*cell, separators_ == ";");
    if (!value) {
      throw DataError(fmt::format(
          "row {}, column {}: expected a number, found '{}'; {}", row + 1, values.size() + 1,
          cell->substr(0, 40),
          number_in(*cell, true) ? "decimal commas need semicolons between the values"
                                 : "a matrix holds only numbers, and names go in FILE.rows.txt"));
    }
    values.push_back(static_cast<float>(*value));
  }
  return values;
}

std::vector<float> MatrixFile::binary_row(std::size_t row) const {
  std::vector<float> values(columns_);
  for (std::size_t column = 0; column < columns_; ++column) {
    const char* at =
        &bytes_[(is_by_column_ ? column * rows_ + row : row * columns_ + column) * value_bytes_];
    values[column] = value_bytes_ == sizeof(float) ? load<float>(at)
                     : value_bytes_ == sizeof(double)
                         ? static_cast<float>(load<double>(at))
                         : static_cast<float>(std::bit_cast<Eigen::half>(load<std::uint16_t>(at)));
  }
  return values;
}

std::vector<float> MatrixFile::row(std::size_t row) const {
  std::vector<float> values = lines_.empty() ? binary_row(row) : text_row(row);
  if (values.size() != columns_) {
    throw DataError(
        fmt::format("the matrix has the wrong size: {} values in row 1, but {} in row {}", columns_,
                    values.size(), row + 1));
  }
  for (std::size_t column = 0; column < columns_; ++column) {
    if (std::isnan(values[column]) && (column != row || rows_ != columns_))
      throw DataError(fmt::format("row {}, column {} is not a number", row + 1, column + 1));
  }
  return values;
}

MatrixFormat readable_matrix_format(const fs::path& file) {
  const std::string ending = ascii_lower(file.extension().string());
  if (ending == ".txt" || ending == ".tsv" || ending == ".dat") return MatrixFormat::kCsv;
  if (ending == ".npy" || ending == ".matrix" || ending == ".csv") return matrix_format(file);
  throw UsageError(file.string() +
                   ": a matrix's name must end in .npy, .matrix, .csv, .txt, .tsv or .dat");
}

}  // namespace shapedex
