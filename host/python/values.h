// Names and arrays between the two languages.
#pragma once

#include <nanobind/ndarray.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/packet.h"
#include "host/python/bindings.h"
#include "shapedex/arrays.h"
#include "shapedex/job.h"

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

/// A list of arrays has two axes.
template <class Row>
nb::object numpy_of(std::vector<Row> list) {
  list.reserve(1);  // Even an empty array needs an address.
  std::vector<std::size_t> shape{list.size()};
  Row* const rows = list.data();
  if constexpr (std::is_arithmetic_v<Row>) {
    return handed_over(std::move(list), rows, shape);
  } else {
    shape.push_back(std::tuple_size_v<Row>);
    return handed_over(std::move(list), reinterpret_cast<typename Row::value_type*>(rows), shape);
  }
}

/// The named tuples that have a struct's members, in its order.
template <class T>
constexpr const char* kTupleName = std::is_same_v<T, Scores>          ? "Scores"
                                   : std::is_same_v<T, ClassScores>   ? "ClassScores"
                                   : std::is_same_v<T, LeftOut>       ? "LeftOut"
                                   : std::is_same_v<T, Prediction>    ? "Prediction"
                                   : std::is_same_v<T, DeviceInfo>    ? "Device"
                                   : std::is_same_v<T, JobTask>       ? "JobTask"
                                   : std::is_same_v<T, DuplicateFile> ? "DuplicateFile"
                                   : std::is_same_v<T, ScanFit>       ? "ScanFit"
                                                                      : nullptr;

template <class... Fields>
nb::object make(const char* name, const Fields&... fields);

/// An array becomes a tuple, another range a list, and a 4 x 4 matrix goes to NumPy.
template <class T>
auto python_of(const T& value) {
  if constexpr (std::is_base_of_v<nb::object, T>) {
    return value;
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, Path> || Optional<T>) {
    return nb::cast(value);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    return text_of(value);
  } else if constexpr (std::is_same_v<T, Transform>) {
    return numpy_of(std::vector(value.begin(), value.end()));
  } else if constexpr (HasMembers<T>) {
    static_assert(kTupleName<T> != nullptr);
    return std::apply([](const auto&... all) { return make(kTupleName<T>, all...); },
                      members_of(value));
  } else if constexpr (std::is_aggregate_v<T>) {
    return std::apply([](const auto&... all) { return nb::make_tuple(python_of(all)...); }, value);
  } else {
    nb::list list;
    for (const auto& item : value) list.append(python_of(item));
    return list;
  }
}

/// An object of one of the package's classes.
template <class... Fields>
nb::object make(const char* name, const Fields&... fields) {
  return nb::module_::import_("shapedex").attr(name)(python_of(fields)...);
}

}  // namespace shapedex::python
