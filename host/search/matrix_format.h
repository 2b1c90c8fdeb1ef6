#pragma once

#include "host/io/output_file.h"
#include "host/io/text.h"
#include "shapedex/error.h"

namespace shapedex {

enum class MatrixFormat { kNpy, kBare, kCsv };

inline MatrixFormat matrix_format(const fs::path& file) {
  const std::string ending = ascii_lower(file.extension().string());
  if (ending == ".npy") return MatrixFormat::kNpy;
  if (ending == ".matrix") return MatrixFormat::kBare;
  if (ending == ".csv") return MatrixFormat::kCsv;
  throw UsageError(file.string() + ": a matrix's name must end in .npy, .matrix or .csv");
}

inline fs::path row_names_path(const fs::path& matrix) { return with_suffix(matrix, ".rows.txt"); }
inline fs::path column_names_path(const fs::path& matrix) {
  return with_suffix(matrix, ".columns.txt");
}
/// Beside a matrix between two indexes: for each row, the column that is the same file.
inline fs::path own_columns_path(const fs::path& matrix) {
  return with_suffix(matrix, ".selves.txt");
}

}  // namespace shapedex
