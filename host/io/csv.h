// Tables as spreadsheets save and open them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace shapedex {

/// Quoted if need be, and so that a spreadsheet keeps it as text.
std::string csv_field(std::string_view text);

/// Of tab, semicolon and comma, the one that is on the most lines, outside quotes.
std::string_view csv_separator(std::string_view text);

/// Gives the cells of a text, which must outlive it. A line break in quotes becomes a space.
class CsvReader {
 public:
  /// Any one of `separators` ends a cell. If they are blanks, a run of them counts as one.
  CsvReader(std::string_view text, std::string_view separators, std::size_t first_line = 1)
      : rest_(text), separators_(separators), line_number_(first_line - 1) {}

  /// False after the last row.
  bool next_row();
  /// Trimmed, without its quotes, and valid until the next call. None after a row's last cell.
  /// Throws a DataError for a quote that is never closed.
  std::optional<std::string_view> next_cell();
  [[nodiscard]] std::size_t line_number() const { return line_number_; }

 private:
  std::string_view line_, rest_, separators_;
  std::size_t line_number_;
  std::string quoted_;
};

}  // namespace shapedex
