#include "host/io/csv.h"

#include <algorithm>
#include <array>

#include "host/io/text.h"
#include "shapedex/error.h"

namespace shapedex {

std::string csv_field(std::string_view text) {
  // A spreadsheet would run these as formulas.
  std::string safe = text.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  const auto needs_quotes = [](char c) {
    return c == ',' || c == ';' || c == '"' || c == '\t' || c == '\r' || c == '\n';
  };
  if (std::ranges::none_of(text, needs_quotes)) return safe.append(text);
  for (const char c : text) safe.append(c == '"' ? 2 : 1, c);
  return '"' + safe + '"';
}

std::string_view csv_separator(std::string_view text) {
  // A comma is the likeliest to be part of a name, so it loses a tie.
  constexpr std::string_view kSeparators = "\t;,";
  std::array<std::size_t, kSeparators.size()> lines{};
  while (!text.empty()) {
    std::array<bool, kSeparators.size()> has{};
    bool is_quoted = false;
    for (const char c : take_line(text)) {
      is_quoted = is_quoted != (c == '"');
      if (const std::size_t i = kSeparators.find(c); !is_quoted && i != std::string_view::npos)
        has[i] = true;
    }
    for (std::size_t i = 0; i < has.size(); ++i) lines[i] += has[i] ? 1 : 0;
  }
  return kSeparators.substr(std::ranges::max_element(lines) - lines.begin(), 1);
}

bool CsvReader::next_row() {
  if (rest_.empty()) return false;
  line_ = take_line(rest_);
  ++line_number_;
  return true;
}

std::optional<std::string_view> CsvReader::next_cell() {
  while (line_.starts_with(' ') || (line_.starts_with('\t') && separators_ != "\t"))
    line_.remove_prefix(1);
  if (line_.empty()) return std::nullopt;
  quoted_.clear();
  for (const std::size_t opened = line_number_; line_.starts_with('"');) {
    line_.remove_prefix(1);
    while (line_.find('"') == std::string_view::npos) {
      quoted_.append(line_).append(" ");
      if (!next_row())
        throw DataError("line " + std::to_string(opened) + ": a quote is never closed");
    }
    quoted_ += line_.substr(0, line_.find('"'));
    line_.remove_prefix(line_.find('"') + 1);
    if (line_.starts_with('"')) quoted_ += '"';
  }
  const std::string_view bare(line_.begin(), std::ranges::find_first_of(line_, separators_));
  line_.remove_prefix(std::min(bare.size() + 1, line_.size()));
  return trimmed(quoted_.empty() ? bare : quoted_.append(bare));
}

}  // namespace shapedex
