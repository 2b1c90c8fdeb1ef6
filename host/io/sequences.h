// Small steps on vectors that the standard library spells in several lines.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

namespace shapedex {

/// 0, 1, ... up to `count` - 1.
inline std::vector<std::uint32_t> first_numbers(std::size_t count) {
  std::vector<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// Sorts by `key`, and keeps one value of each key.
template <class Value, class Key = std::identity>
void sort_unique(std::vector<Value>& values, Key key = {}) {
  std::ranges::sort(values, {}, key);
  const auto is_same = [&](const Value& a, const Value& b) {
    return std::invoke(key, a) == std::invoke(key, b);
  };
  values.erase(std::unique(values.begin(), values.end(), is_same), values.end());
}

template <class Value>
Value take_last(std::vector<Value>& values) {
  Value last = std::move(values.back());
  values.pop_back();
  return last;
}

/// The value that sorting would put at `rank`. It reorders `values`.
template <class Value>
Value nth_smallest(std::vector<Value>& values, std::size_t rank) {
  std::ranges::nth_element(values, values.begin() + rank);
  return values[rank];
}

}  // namespace shapedex
