#include "host/commands/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/io/csv.h"
#include "host/io/json_text.h"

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

}  // namespace

std::string json_text(const Cell& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) return json_string(*text);
  if (const auto* score = std::get_if<Score>(&cell)) return Json(score->value).text();
  const auto* number = std::get_if<double>(&cell);
  return number != nullptr ? Json(*number).text() : plain_text(cell);
}

std::string json_object(const std::vector<std::string_view>& keys,
                        const std::vector<std::string>& values) {
  std::string object = "{";
  for (std::size_t i = 0; i < keys.size(); ++i)
    object += fmt::format("{}\"{}\": {}", i == 0 ? "" : ", ", keys[i], values[i]);
  return object + '}';
}

Table::Table(Console& console, Format format, std::vector<std::string_view> columns)
    : console_(&console),
      format_(format),
      columns_(std::move(columns)),
      held_{{columns_.begin(), columns_.end()}},
      widths_(columns_.size()) {}

std::vector<std::string> Table::texts_of(const std::vector<Cell>& row) const {
  std::vector<std::string> texts(row.size());
  std::transform(row.begin(), row.end(), texts.begin(),
                 format_ == Format::kJson  ? json_text
                 : format_ == Format::kCsv ? csv_text
                                           : table_text);
  return texts;
}

void Table::add(const std::vector<Cell>& row) {
  constexpr std::size_t kMostHeld = 1000;
  if (format_ == Format::kJson) return add_json(json_object(columns_, texts_of(row)));
  held_.push_back(texts_of(row));
  if (held_.size() == kMostHeld) print_held();
}

void Table::add_json(std::string_view object) {
  console_->print(rows_++ == 0 ? "[\n  " : ",\n  ");
  console_->print(object);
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

void Table::print_record(Console& console, Format format, std::vector<std::string_view> columns,
                         const std::vector<Cell>& row) {
  Table table(console, format, std::move(columns));
  if (format == Format::kJson)
    return console.print(json_object(table.columns_, table.texts_of(row)) + '\n');
  table.add(row);
  table.finish();
}

}  // namespace shapedex::commands
