// Names and arrays between the two languages.
#pragma once

#include <nanobind/ndarray.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/packet.h"
#include "host/python/keywords.h"
#include "shapedex/arrays.h"

namespace shapedex::python {

using Path = std::filesystem::path;

/// Names come from file names, which need not be UTF-8. These two are os.fsdecode and os.fsencode.
inline nb::str text_of(std::string_view bytes) {
  PyObject* text = PyUnicode_DecodeFSDefaultAndSize(bytes.data(), std::ssize(bytes));
  if (text == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

inline std::string bytes_of_text(const nb::str& text) {
  const auto bytes = nb::steal<nb::bytes>(PyUnicode_EncodeFSDefault(text.ptr()));
  if (!bytes.is_valid()) throw nb::python_error();
  return {bytes.c_str(), bytes.size()};
}

/// NumPy gets the memory itself, and frees it with the last view.
template <class Owner, class Value>
nb::object handed_over(Owner owner, Value* values, const std::vector<std::size_t>& shape) {
  auto held = std::make_unique<Owner>(std::move(owner));
  const nb::capsule keeper(held.get(), [](void* p) noexcept { delete static_cast<Owner*>(p); });
  static_cast<void>(held.release());
  return nb::ndarray<nb::numpy, Value>(values, shape.size(), shape.data(), keeper).cast();
}

template <class Value>
nb::object numpy_of(Array<Value> array) {
  Value* const values = array.values.get();
  return handed_over(std::move(array.values), values, array.shape);
}

/// `row` is the shape of all but the first axis.
template <class Value>
nb::object numpy_of(std::vector<Value> list, std::vector<std::size_t> row = {}) {
  std::size_t rows = list.size();
  for (const std::size_t side : row) rows /= side;
  row.insert(row.begin(), rows);
  list.reserve(1);  // Even an empty array needs an address.
  Value* const values = list.data();
  return handed_over(std::move(list), values, row);
}

inline void append_rows(std::vector<double>& values, const Transform& matrix) {
  for (const auto& row : matrix) values.insert(values.end(), row.begin(), row.end());
}

/// A struct or an array as a tuple, another range as a list, and a 4 x 4 matrix for NumPy.
template <class T>
auto python_of(const T& value) {
  const auto tuple_of = [](const auto&... all) { return nb::make_tuple(python_of(all)...); };
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::filesystem::path>) {
    return nb::cast(value);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    return text_of(value);
  } else if constexpr (std::is_same_v<T, Transform>) {
    std::vector<double> values;
    append_rows(values, value);
    return numpy_of(std::move(values), {4});
  } else if constexpr (HasMembers<T>) {
    return std::apply(tuple_of, members_of(value));
  } else if constexpr (std::is_aggregate_v<T>) {
    return std::apply(tuple_of, value);
  } else {
    nb::list list;
    for (const auto& item : value) list.append(python_of(item));
    return list;
  }
}

}  // namespace shapedex::python
