#include "host/eval/matrix_file.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <cstring>

#include "host/io/npy.h"

namespace shapedex {
namespace {

// Some SHREC tracks call their text files .matrix too.
bool is_text(std::string_view bytes) {
  const std::string_view start = without_byte_order_mark(bytes).substr(0, 256);
  return start.find_first_not_of("0123456789+-.eE, \t\r\nINFAinfa") == std::string_view::npos &&
         start.find_first_of(", \t") != std::string_view::npos;
}

}  // namespace

MatrixFile::MatrixFile(std::string_view bytes, MatrixFormat format, std::size_t bare_columns,
                       const std::function<void()>& on_progress)
    : bytes_(bytes) {
  if (format == MatrixFormat::kNpy) {
    read_npy_header();
  } else if (format == MatrixFormat::kBare && !is_text(bytes)) {
    find_bare_shape(bare_columns);
  } else {
    for (bytes = without_byte_order_mark(bytes); !bytes.empty(); on_progress()) {
      if (const std::string_view line = trimmed(take_line(bytes)); !line.empty())
        lines_.push_back(line);
    }
    rows_ = lines_.size();
    if (rows_ > 0) columns_ = text_row(0).size();
  }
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
  if (header.type != "<f4" && header.type != "<f8")
    throw DataError(fmt::format("its values are '{}', not float32 or float64", header.type));
  if (header.shape.size() != 2)
    throw DataError(fmt::format("it has {} dimensions, not 2", header.shape.size()));
  rows_ = header.shape[1] == 0 ? 0 : header.shape[0];
  columns_ = header.shape[1];
  value_bytes_ = header.type == "<f4" ? sizeof(float) : sizeof(double);
  is_by_column_ = header.fortran_order;
  if (rows_ > 0 && bytes_.size() / value_bytes_ / rows_ < columns_) {
    throw DataError(fmt::format(
        "the file has the wrong size for its {} x {} matrix: it was cut short", rows_, columns_));
  }
}

std::vector<float> MatrixFile::text_row(std::size_t row) const {
  std::string_view line = lines_[row];
  const std::string_view separators = line.find(',') == std::string_view::npos ? " \t" : ",";
  std::vector<float> values;
  for (; !line.empty(); line = trimmed(line)) {
    const std::size_t end = std::min(line.find_first_of(separators), line.size());
    const std::string_view cell = trimmed(line.substr(0, end));
    double value = 0;
    const auto [after, error] = std::from_chars(cell.begin(), cell.end(), value);
    if (error != std::errc() || after != cell.end()) {
      throw DataError(fmt::format("row {}: expected numbers between commas or spaces, found '{}'",
                                  row + 1, cell.substr(0, 40)));
    }
    values.push_back(static_cast<float>(value));
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  return values;
}

std::vector<float> MatrixFile::binary_row(std::size_t row) const {
  std::vector<float> values(columns_);
  for (std::size_t column = 0; column < columns_; ++column) {
    const char* at =
        &bytes_[(is_by_column_ ? column * rows_ + row : row * columns_ + column) * value_bytes_];
    double wide = 0;
    if (value_bytes_ == sizeof wide) {
      std::memcpy(&wide, at, sizeof wide);
      values[column] = static_cast<float>(wide);
    } else {
      std::memcpy(&values[column], at, sizeof(float));
    }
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

std::optional<std::vector<std::string>> read_names(const fs::path& file) {
  if (!fs::exists(file)) return std::nullopt;
  const std::string text = read_file(file);
  std::vector<std::string> names;
  for (std::string_view rest = without_byte_order_mark(text); !rest.empty();) {
    if (const std::string_view line = take_line(rest); !line.empty()) names.emplace_back(line);
  }
  return names;
}

}  // namespace shapedex
