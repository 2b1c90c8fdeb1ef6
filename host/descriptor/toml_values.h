// Typed values from TOML. Each throws a DataError that names the line.
#pragma once

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "shapedex/error.h"

namespace shapedex::toml_values {

[[noreturn]] inline void fail(const toml::node& node, std::string_view cause) {
  throw DataError(fmt::format("line {}: {}", node.source().begin.line, cause));
}

inline const toml::table& table_of(const toml::node& node,
                                   std::initializer_list<std::string_view> keys) {
  if (!node.is_table()) fail(node, "expected a table");
  for (const auto& [key, value] : *node.as_table()) {
    if (std::find(keys.begin(), keys.end(), key.str()) == keys.end()) {
      fail(value,
           fmt::format("unknown key '{}'; expected one of: {}", key.str(), fmt::join(keys, ", ")));
    }
  }
  return *node.as_table();
}

template <class T>
T value_of(const toml::node& node) {
  const std::optional<T> value =
      node.is_boolean() != std::is_same_v<T, bool> ? std::nullopt : node.value<T>();
  if (value) return *value;
  fail(node, std::is_same_v<T, std::string> ? "expected text in quotes"
             : std::is_same_v<T, bool>      ? "expected true or false"
             : std::is_integral_v<T>        ? "expected a whole number"
                                            : "expected a number");
}

template <class T>
T value_or(const toml::table& table, std::string_view key, T fallback) {
  return table.contains(key) ? value_of<T>(*table.get(key)) : fallback;
}

inline const toml::node& required(const toml::table& table, std::string_view key) {
  if (!table.contains(key)) fail(table, fmt::format("'{}' is missing", key));
  return *table.get(key);
}

inline const toml::array& array_of(const toml::node& node) {
  if (!node.is_array()) fail(node, "expected a list");
  return *node.as_array();
}

}  // namespace shapedex::toml_values
