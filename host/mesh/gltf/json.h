#pragma once

#include <simdjson.h>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shapedex::gltf {

/// A JSON value, or the lack of one, that knows its place. Using it as what it is not is a
/// DataError such as "accessors[3].count is missing".
class Value {
 public:
  Value(std::optional<simdjson::dom::element> element, std::string place)
      : element_(element), place_(std::move(place)) {}

  explicit operator bool() const { return element_.has_value(); }
  [[nodiscard]] Value at(std::string_view key) const;
  [[nodiscard]] Value extension(std::string_view name) const { return at("extensions").at(name); }
  /// None if the array is missing.
  [[nodiscard]] std::vector<Value> items() const;

  [[nodiscard]] std::uint32_t whole() const;
  [[nodiscard]] std::uint32_t whole_or(std::uint32_t otherwise) const {
    return element_ ? whole() : otherwise;
  }
  /// A whole number below `count`.
  [[nodiscard]] std::uint32_t index(std::size_t count) const;
  [[nodiscard]] double number() const;
  /// Leaves `numbers` alone if the array is missing.
  void read_into(std::span<double> numbers) const;
  [[nodiscard]] std::string_view text() const;
  /// For a value that the shape does not depend on.
  [[nodiscard]] std::string_view text_or_empty() const {
    return element_ && element_->is_string() ? text() : std::string_view();
  }
  [[nodiscard]] bool is_object() const { return element_ && element_->is_object(); }
  [[nodiscard]] bool flag_or(bool otherwise) const;

  /// `problem` follows the place: "is too long".
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  template <class T>
  T get(std::string_view kind) const;

  std::optional<simdjson::dom::element> element_;
  std::string place_;
};

class Document {
 public:
  explicit Document(std::string_view json);
  Document(const Document&) = delete;

  [[nodiscard]] const Value& root() const { return root_; }
  /// One of the root's arrays.
  const std::vector<Value>& all(std::string_view name);
  const Value& find(std::string_view name, const Value& index) {
    return all(name)[index.index(all(name).size())];
  }

 private:
  simdjson::dom::parser parser_;
  Value root_;
  std::map<std::string, std::vector<Value>, std::less<>> arrays_;
};

}  // namespace shapedex::gltf
