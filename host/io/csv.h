#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace shapedex {

/// Quoted if need be, and so that a spreadsheet keeps it as text.
inline std::string csv_field(std::string_view text) {
  // A spreadsheet would run these as formulas.
  std::string safe = text.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  const auto needs_quotes = [](char c) {
    return c == ',' || c == ';' || c == '"' || c == '\t' || c == '\r' || c == '\n';
  };
  if (std::ranges::none_of(text, needs_quotes)) return safe.append(text);
  for (const char c : text) safe.append(c == '"' ? 2 : 1, c);
  return '"' + safe + '"';
}

}  // namespace shapedex
