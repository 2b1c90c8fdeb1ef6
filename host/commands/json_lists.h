// Lists and matrices as text. JSON is spaced as `json_object` spaces its members.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace shapedex::commands {

/// `values` are finite numbers, or JSON already.
std::string json_list(const auto& values) { return fmt::format("[{}]", fmt::join(values, ", ")); }

/// For a terminal.
std::string matrix_lines(const auto& matrix) {
  std::string lines;
  for (const auto& row : matrix) lines += fmt::format("{:16.9g}\n", fmt::join(row, " "));
  return lines;
}

std::string json_matrix(const auto& matrix) {
  std::vector<std::string> rows;
  for (const auto& row : matrix) rows.push_back(json_list(row));
  return json_list(rows);
}

}  // namespace shapedex::commands
