// JSON, put together as text so that long lists need no tree in memory.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <concepts>
#include <functional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace shapedex {

/// Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

class Json {
 public:
  /// The keys are strings. One that is used often need only be quoted once.
  using Members = std::vector<std::pair<Json, Json>>;

  Json() = default;
  template <std::convertible_to<std::string_view> Text>
  Json(const Text& text) : text_(json_string(text)) {}
  template <class Number>
  requires std::is_arithmetic_v<Number> Json(Number number) {
    if (std::isfinite(static_cast<double>(number))) text_ = fmt::format("{}", number);
  }
  template <class Item, std::size_t kSize>
  Json(const std::array<Item, kSize>& items) : Json(list(items)) {}

  static Json raw(std::string text) {
    Json json;
    json.text_ = std::move(text);
    return json;
  }

  static Json object(const Members& members);

  template <std::ranges::range Items, class Convert = std::identity>
  static Json list(const Items& items, const Convert& convert = {}) {
    std::string text = "[";
    for (const auto& item : items) {
      if (text.size() > 1) text += ',';
      text += Json(std::invoke(convert, item)).text_;
    }
    return raw(std::move(text += ']'));
  }

  [[nodiscard]] const std::string& text() const& { return text_; }
  [[nodiscard]] std::string text() && { return std::move(text_); }
  /// With a space after each comma and colon.
  [[nodiscard]] std::string spaced() const;
  [[nodiscard]] std::string indented() const;

 private:
  std::string text_ = "null";
};

}  // namespace shapedex
