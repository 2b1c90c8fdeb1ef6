// Results in the format asked for.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "host/commands/console.h"

namespace shapedex::commands {

enum class Format { kTable, kCsv, kJson };

/// Three decimals in a table, and blank if it is not a number.
struct Score {
  double value;
};

using Cell = std::variant<std::string_view, std::uint64_t, float, double, bool, Score>;

std::string json_text(const Cell& cell);
/// `values` are JSON already.
std::string json_object(const std::vector<std::string_view>& keys,
                        const std::vector<std::string>& values);

/// Streams rows: aligned columns, CSV with a header, or a JSON array of objects.
class Table {
 public:
  Table(Console& console, Format format, std::vector<std::string_view> columns);

  void add(const std::vector<Cell>& row);
  /// For JSON only: a row that is an object already.
  void add_json(std::string_view object);
  void finish();

  /// One row. As JSON it is an object by itself.
  static void print_record(Console& console, Format format, std::vector<std::string_view> columns,
                           const std::vector<Cell>& row);

 private:
  [[nodiscard]] std::vector<std::string> texts_of(const std::vector<Cell>& row) const;
  void print_held();

  Console* console_;
  Format format_;
  std::vector<std::string_view> columns_;
  std::vector<std::vector<std::string>> held_;  // Until column widths are known.
  std::vector<std::size_t> widths_;
  std::uint64_t rows_ = 0;
};

}  // namespace shapedex::commands
