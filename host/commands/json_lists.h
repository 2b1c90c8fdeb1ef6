// JSON arrays, spaced as `json_object` spaces its members.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace shapedex::commands {

/// `values` are finite numbers, or JSON already.
std::string json_list(const auto& values) { return fmt::format("[{}]", fmt::join(values, ", ")); }

std::string json_matrix(const auto& matrix) {
  std::vector<std::string> rows;
  for (const auto& row : matrix) rows.push_back(json_list(row));
  return json_list(rows);
}

}  // namespace shapedex::commands
