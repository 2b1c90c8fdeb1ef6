// Values as bytes, for a process of the same release on the same kind of machine: a worker's
// messages, a job's cache and the keys by which work is resumed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

#include "host/io/members.h"

namespace shapedex {

/// A struct, or a class with its own overload of `members_of`.
template <class T>
concept HasMembers = !std::ranges::range<T> && requires(T & value) {
  members_of(value);
};

template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;

/// Takes numbers, paths, optionals, lists, trivially copyable classes, and structs of all these.
class Packer {
 public:
  template <class... T>
  Packer& put(const T&... values) {
    (put_one(values), ...);
    return *this;
  }

  /// With a checksum that also covers the release.
  std::string seal();
  /// Equal for equal values, unless they hold a list of structs with padding.
  [[nodiscard]] std::uint64_t hash() const;

 private:
  template <class T>
  void put_one(const T& value) {
    if constexpr (HasMembers<T>) {
      std::apply([this](const auto&... all) { put(all...); }, members_of(const_cast<T&>(value)));
    } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
      put(value.native());
    } else if constexpr (Optional<T>) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (std::ranges::contiguous_range<T>) {
      put(std::size(value));
      if constexpr (std::is_trivially_copyable_v<std::ranges::range_value_t<T>>) {
        append(std::data(value), std::size(value) * sizeof *std::data(value));
      } else {
        for (const auto& element : value) put(element);
      }
    } else {
      static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
      append(&value, sizeof value);
    }
  }

  void append(const void* data, std::size_t size) {
    bytes_.append(static_cast<const char*>(data), size);
  }

  std::string bytes_;
};

/// Gives the values back, in the order in which they were put. A span comes back as a vector.
class Unpacker {
 public:
  /// Throws a UsageError unless a Packer of this release sealed these bytes. They must outlive it.
  explicit Unpacker(std::string_view sealed);

  template <class T>
  T get() {
    T value{};
    read(value);
    return value;
  }

  template <class... T>
  void read(T&... values) {
    (read_one(values), ...);
  }

 private:
  template <class T>
  void read_one(T& value) {
    if constexpr (HasMembers<T>) {
      std::apply([this](auto&... all) { read(all...); }, members_of(value));
    } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
      value = get<std::string>();
    } else if constexpr (Optional<T>) {
      value = get<bool>() ? T(get<typename T::value_type>()) : std::nullopt;
    } else if constexpr (std::ranges::contiguous_range<T>) {
      const auto size = get<std::size_t>();
      require(size);
      if constexpr (requires { value.resize(size); }) value.resize(size);
      if constexpr (std::is_trivially_copyable_v<std::ranges::range_value_t<T>>) {
        take(value.data(), value.size() * sizeof *value.data());
      } else {
        for (auto& element : value) read(element);
      }
    } else {
      static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
      take(&value, sizeof value);
    }
  }

  void require(std::size_t size) const;
  void take(void* data, std::size_t size);

  std::string_view rest_;
};

}  // namespace shapedex
