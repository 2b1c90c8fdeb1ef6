// Labels as a spreadsheet saves them: a column of models and a column of classes.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "host/io/csv.h"
#include "host/io/text.h"
#include "host/labels/labels.h"
#include "host/mesh/unicode.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

struct Row {
  std::size_t line;
  std::vector<std::string> cells;  // Trimmed, and without the empty ones at the end.
};

[[noreturn]] void fail(std::size_t line, std::string_view cause) {
  throw DataError(fmt::format("line {}: {}", line, cause));
}

std::vector<Row> rows_of(std::string_view text) {
  std::vector<Row> rows;
  for (CsvReader reader(text, csv_separator(text)); reader.next_row();) {
    Row row{reader.line_number(), {}};
    while (const auto cell = reader.next_cell()) row.cells.emplace_back(*cell);
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (!row.cells.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

// The column with the best of these titles, whatever its case and spacing.
std::optional<std::size_t> column_titled(const Row& row,
                                         std::initializer_list<std::string_view> titles) {
  for (const std::string_view title : titles) {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      std::string cell = ascii_lower(row.cells[column]);
      std::erase_if(cell, [](char c) { return c == ' ' || c == '_' || c == '-'; });
      if (cell == title) return column;
    }
  }
  return std::nullopt;
}

struct Layout {
  std::size_t first_row = 0;
  std::size_t model_column = 0;
  std::size_t class_column = 1;
};

Layout layout_of(const std::vector<Row>& rows) {
  constexpr std::size_t kMostTitleRows = 20;
  for (std::size_t i = 0; i < std::min(rows.size(), kMostTitleRows); ++i) {
    const auto model =
        column_titled(rows[i], {"path", "filepath", "objectpath", "file", "filename", "model",
                                "mesh", "name", "modelid", "fileid", "objectid", "id"});
    const auto label = column_titled(rows[i], {"class", "classname", "label", "category"});
    if (model && label) return {i + 1, *model, *label};
  }
  for (const Row& row : rows) {
    if (row.cells.size() > 2)
      fail(row.line, "with more than two columns, a header must title one 'name' and one 'class'");
  }
  return {};
}

}  // namespace

Labels parse_label_table(std::string_view text) {
  const std::vector<Row> rows = rows_of(without_byte_order_mark(text));
  const auto [first_row, model_column, class_column] = layout_of(rows);
  Labels labels;
  ClassNumbers number_of;
  std::map<std::string, std::string> spellings;
  for (const Row& row : std::span(rows).subspan(first_row)) {
    if (first_row > 0 && row.cells == rows[first_row - 1].cells) continue;  // Two exports, joined.
    if (row.cells.size() <= model_column || row.cells[model_column].empty())
      fail(row.line, "the model's cell is empty");
    labels.models.push_back(row.cells[model_column]);
    std::string label = row.cells.size() > class_column ? row.cells[class_column] : "";
    // An accent can be typed in two ways that look alike. Text that is not UTF-8 stays as it is.
    label = in_normal_form(label, NormalForm::kCompatible).value_or(label);
    // How R, spreadsheets and pandas write a missing class, or -1.
    if (label == "NA" || label == "#N/A" || label == "nan" || label == "NaN" || label == "-1.0")
      label.clear();
    const std::string& known =
        spellings.try_emplace(ascii_lower(label.substr(0, label.find_last_not_of('.') + 1)), label)
            .first->second;
    if (known != label)
      fail(row.line,
           fmt::format("'{}' may be a slip for the class '{}'; spell them alike, or clearly apart",
                       label, known));
    labels.classes.push_back(number_of(label));
  }
  labels.class_names = number_of.names();
  return labels;
}

}  // namespace shapedex
