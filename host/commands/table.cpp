#include "host/commands/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/io/csv.h"

namespace shapedex::commands {
namespace {

struct PlainText {
  std::string operator()(const auto& value) const { return fmt::format("{}", value); }
  std::string operator()(Score score) const {
    return std::isnan(score.value) ? "" : (*this)(score.value);
  }
};

std::string plain_text(const Cell& cell) { return std::visit(PlainText(), cell); }

std::string csv_text(const Cell& cell) {
  const auto* text = std::get_if<std::string_view>(&cell);
  return text != nullptr ? csv_field(*text) : plain_text(cell);
}

std::string table_text(const Cell& cell) {
  if (const auto* distance = std::get_if<float>(&cell)) return fmt::format("{:.4f}", *distance);
  if (const auto* number = std::get_if<double>(&cell)) return fmt::format("{:.6g}", *number);
  if (const auto* score = std::get_if<Score>(&cell); score != nullptr && !std::isnan(score->value))
    return fmt::format("{:.3f}", score->value);
  return printable(plain_text(cell));
}

struct CellAsJson {
  Json operator()(const auto& value) const { return value; }
  Json operator()(Score score) const { return score.value; }
};

}  // namespace

void print_object(Console& console, const Json::Members& members) {
  console.print(Json::object(members).spaced() + '\n');
}

std::string matrix_lines(const std::array<std::array<double, 4>, 4>& matrix) {
  std::string lines;
  for (const auto& row : matrix) lines += fmt::format("{:16.9g}\n", fmt::join(row, " "));
  return lines;
}

Table::Table(Console& console, Format format, const std::vector<std::string_view>& columns)
    : console_(&console),
      format_(format),
      keys_(columns.begin(), columns.end()),
      held_{{columns.begin(), columns.end()}},
      widths_(columns.size()) {}

Json::Members Table::members_of(const std::vector<Cell>& row) const {
  Json::Members members;
  members.reserve(row.size());
  for (const Cell& cell : row)
    members.emplace_back(keys_[members.size()], std::visit(CellAsJson(), cell));
  return members;
}

void Table::add(const std::vector<Cell>& row) {
  constexpr std::size_t kMostHeld = 1000;
  if (format_ == Format::kJson) return add_json(members_of(row));
  std::ranges::transform(row, held_.emplace_back(row.size()).begin(),
                         format_ == Format::kCsv ? csv_text : table_text);
  if (held_.size() == kMostHeld) print_held();
}

void Table::add_json(const Json::Members& members) {
  console_->print(rows_++ == 0 ? "[\n  " : ",\n  ");
  console_->print(Json::object(members).spaced());
}

void Table::print_held() {
  for (const auto& row : held_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths_[i] = std::max(widths_[i], row[i].size());
  }
  for (const auto& row : held_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += row[i];
      if (i + 1 < row.size())
        line += format_ == Format::kCsv ? "," : std::string(widths_[i] + 2 - row[i].size(), ' ');
    }
    console_->print(line + '\n');
  }
  held_.clear();
}

void Table::finish() {
  if (format_ != Format::kJson) return print_held();
  console_->print(rows_ == 0 ? "[]\n" : "\n]\n");
}

void Table::print_record(Console& console, Format format,
                         const std::vector<std::string_view>& columns,
                         const std::vector<Cell>& row) {
  Table table(console, format, columns);
  if (format == Format::kJson) return print_object(console, table.members_of(row));
  table.add(row);
  table.finish();
}

}  // namespace shapedex::commands
