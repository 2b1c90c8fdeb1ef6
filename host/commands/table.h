// Results in the format asked for.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "host/commands/console.h"
#include "host/io/json_text.h"

namespace shapedex::commands {

enum class Format { kTable, kCsv, kJson };

/// Three decimals in a table, and blank if it is not a number.
struct Score {
  double value;
};

using Cell = std::variant<std::string_view, std::uint64_t, float, double, bool, Score>;

/// On one line.
void print_object(Console& console, const Json::Members& members);
/// For a terminal.
std::string matrix_lines(const std::array<std::array<double, 4>, 4>& matrix);

/// Streams rows: aligned columns, CSV with a header, or a JSON array of objects.
class Table {
 public:
  Table(Console& console, Format format, const std::vector<std::string_view>& columns);

  void add(const std::vector<Cell>& row);
  /// For JSON only: a row as an object's members, so that more can be added to it.
  [[nodiscard]] Json::Members members_of(const std::vector<Cell>& row) const;
  void add_json(const Json::Members& members);
  void finish();

  /// One row. As JSON it is an object by itself.
  static void print_record(Console& console, Format format,
                           const std::vector<std::string_view>& columns,
                           const std::vector<Cell>& row);

 private:
  void print_held();

  Console* console_;
  Format format_;
  std::vector<Json> keys_;
  std::vector<std::vector<std::string>> held_;  // Until column widths are known.
  std::vector<std::size_t> widths_;
  std::uint64_t rows_ = 0;
};

}  // namespace shapedex::commands
