#include "host/cli/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <system_error>

#include "host/cli/console.h"
#include "shapedex/error.h"

namespace shapedex::cli {
namespace {

[[noreturn]] void throw_output_error() {
  throw FileError("cannot write the results: " + std::generic_category().message(errno));
}

std::string plain_text(const Cell& cell) {
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, cell);
}

std::string csv_text(const Cell& cell) {
  const auto* text = std::get_if<std::string_view>(&cell);
  if (text == nullptr) return plain_text(cell);
  // A spreadsheet would run these as formulas.
  std::string safe = text->find_first_of("=+-@\t\r") == 0 ? "'" : "";
  for (const char c : *text) safe.append(c == '"' ? 2 : 1, c);
  return text->find_first_of(",;\"\t\r\n") == std::string_view::npos ? safe : '"' + safe + '"';
}

std::string table_text(const Cell& cell) {
  if (const auto* distance = std::get_if<float>(&cell)) return fmt::format("{:.4f}", *distance);
  if (const auto* number = std::get_if<double>(&cell)) return fmt::format("{:.6g}", *number);
  return printable(plain_text(cell));
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) throw_output_error();
}

void flush_output() {
  if (std::fflush(stdout) != 0) throw_output_error();
}

std::string json_text(const Cell& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) {
    return nlohmann::json(*text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
  const auto* number = std::get_if<double>(&cell);
  return number != nullptr && !std::isfinite(*number) ? "null" : plain_text(cell);
}

std::string json_object(const std::vector<std::string_view>& keys,
                        const std::vector<std::string>& values) {
  std::string object = "{";
  for (std::size_t i = 0; i < keys.size(); ++i)
    object += fmt::format("{}\"{}\": {}", i == 0 ? "" : ", ", keys[i], values[i]);
  return object + '}';
}

Table::Table(Format format, std::vector<std::string_view> columns)
    : format_(format),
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
  print(rows_++ == 0 ? "[\n  " : ",\n  ");
  print(object);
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
    print(line + '\n');
  }
  held_.clear();
}

void Table::finish() {
  if (format_ != Format::kJson) return print_held();
  print(rows_ == 0 ? "[]\n" : "\n]\n");
}

void Table::print_record(Format format, std::vector<std::string_view> columns,
                         const std::vector<Cell>& row) {
  Table table(format, std::move(columns));
  if (format == Format::kJson)
    return print(json_object(table.columns_, table.texts_of(row)) + '\n');
  table.add(row);
  table.finish();
}

}  // namespace shapedex::cli
