#include "host/eval/matrix_names.h"

#include <fmt/core.h>

#include <array>

#include "host/labels/labels.h"
#include "host/mesh/formats.h"
#include "host/mesh/unicode.h"
#include "host/search/matrix_format.h"

namespace shapedex {
namespace {

// One to a line.
std::vector<std::string> read_names(const fs::path& file) {
  std::string text = read_file(file);
  decode_marked_utf16(text);
  std::vector<std::string> names;
  for (std::string_view rest = without_byte_order_mark(text); !rest.empty();) {
    std::string_view line = take_line(rest);
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    if (!line.empty()) names.emplace_back(line);
  }
  return names;
}

std::vector<std::string> read_order(const fs::path& file, const Benchmark& benchmark) {
  const bool holds_labels = has_ending(file.native(), ".cla .csv .tsv ") ||
                            file == benchmark.labels.file || file == benchmark.target_labels.file;
  return holds_labels ? read_labels(file).models : read_names(file);
}

// m.npy.rows.txt and m.rows.txt, or the same for columns.
using NameFiles = std::array<fs::path, 2>;

NameFiles name_files(const fs::path& matrix, fs::path (*path_of)(const fs::path&)) {
  return {path_of(matrix), path_of(fs::path(matrix).replace_extension())};
}

// Empty if neither exists.
fs::path existing(const NameFiles& files, std::string_view option) {
  if (!fs::exists(files[0])) return fs::exists(files[1]) ? files[1] : fs::path();
  if (fs::exists(files[1]) && read_names(files[0]) != read_names(files[1])) {
    throw UsageError(fmt::format("{} and {} differ; name the right one with {}", files[0].string(),
                                 files[1].string(), option));
  }
  return files[0];
}

fs::path columns_of(const DistanceSource& source) {
  if (!source.columns.empty()) return source.columns;
  const NameFiles rows = name_files(source.matrix, row_names_path);
  NameFiles columns = name_files(source.matrix, column_names_path);
  // --rows overrides a file of rows, and so also a file of columns that only repeats it.
  for (std::size_t i = 0; i < columns.size() && !source.rows.empty(); ++i) {
    if (fs::exists(rows[i]) && fs::exists(columns[i]) &&
        read_names(rows[i]) == read_names(columns[i]))
      columns[i].clear();
  }
  return existing(columns, "--columns");
}

std::string label_order(const DistanceSource& source, const Benchmark& benchmark) {
  const std::string matrix = source.matrix.string();
  const fs::path& queries = benchmark.labels.file;
  const fs::path& targets = benchmark.target_labels.file;
  const bool has_two_files = !targets.empty() && targets != queries;
  const bool is_possible = !queries.empty() && benchmark.target_labels.pattern.empty() &&
                           source.columns.empty() && !(has_two_files && holds_embeddings(source));
  const bool is_usual = !holds_embeddings(source) && follows_princeton(source.matrix, benchmark);
  if (!is_possible || !(source.in_label_order || is_usual)) {
    throw UsageError(fmt::format(
        "{} does not say which model each row is. List their names, one to a line, in {} or in a "
        "file given to --rows{}",
        matrix, row_names_path(matrix).string(),
        is_possible
            ? fmt::format("; or add --label-order if they are in the order of {}", queries.string())
            : ""));
  }
  return fmt::format("in the order of {}{}{}", queries.string(),
                     has_two_files ? ", and columns in that of " + targets.string() : "",
                     source.in_label_order ? "" : ", as is Princeton's convention");
}

}  // namespace

MatrixNames MatrixNames::of(const DistanceSource& source, const Benchmark& benchmark) {
  const fs::path& matrix = source.matrix;
  if (!fs::exists(matrix)) throw FileError(matrix.string() + " does not exist");
  if (holds_embeddings(source) && !source.columns.empty())
    throw UsageError(matrix.string() + ": embeddings have no --columns: the rows name all models");
  const fs::path rows =
      source.rows.empty() ? existing(name_files(matrix, row_names_path), "--rows") : source.rows;
  MatrixNames names;
  if (rows.empty()) {
    names.order = label_order(source, benchmark);
    return names;
  }
  names.columns = names.rows = read_order(rows, benchmark);
  names.order = "named by " + rows.string();
  if (holds_embeddings(source)) return names;
  const fs::path columns = columns_of(source);
  if (!columns.empty()) names.columns = read_order(columns, benchmark);
  if (names.columns != names.rows) names.order += ", and columns by " + columns.string();
  if (!fs::exists(own_columns_path(matrix))) return names;
  names.self_names = read_names(own_columns_path(matrix));
  if (names.self_names->size() != names.rows->size()) {
    throw DataError(fmt::format("{} has {} lines, but the matrix has {} named rows",
                                own_columns_path(matrix).string(), names.self_names->size(),
                                names.rows->size()));
  }
  return names;
}

std::vector<fs::path> name_files_of(const fs::path& matrix) {
  const NameFiles rows = name_files(matrix, row_names_path);
  const NameFiles columns = name_files(matrix, column_names_path);
  return {rows[0], rows[1], columns[0], columns[1], own_columns_path(matrix)};
}

bool has_names_beside(const fs::path& matrix) {
  const NameFiles rows = name_files(matrix, row_names_path);
  return fs::exists(rows[0]) || fs::exists(rows[1]);
}

bool follows_princeton(const fs::path& matrix, const Benchmark& benchmark) {
  const fs::path& targets = benchmark.target_labels.file;
  return ending_of(matrix.native()) == ".matrix" &&
         ending_of(benchmark.labels.file.native()) == ".cla" &&
         (targets.empty() || ending_of(targets.native()) == ".cla");
}

}  // namespace shapedex
