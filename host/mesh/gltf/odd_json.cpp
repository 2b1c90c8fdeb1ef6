#include "host/mesh/gltf/odd_json.h"

#include <fast_float/fast_float.h>
#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>

namespace shapedex::gltf {
namespace {

constexpr std::size_t kUnitBytes = 6;  // Of "\u00e9".

std::optional<std::uint16_t> escaped_unit(std::string_view text) {
  std::uint16_t unit = 0;
  if (text.size() < kUnitBytes || !text.starts_with("\\u")) return std::nullopt;
  const char* const end = text.data() + kUnitBytes;
  return std::from_chars(&text[2], end, unit, 16).ptr == end ? std::optional(unit) : std::nullopt;
}

// Copies the escape at the start of `text`, and returns its length.
std::size_t copy_escape(std::string_view text, std::string& out) {
  if (const auto unit = escaped_unit(text)) {
    const bool is_pair = *unit >> 10 == 0xD800 >> 10 &&
                         escaped_unit(text.substr(kUnitBytes)).value_or(0) >> 10 == 0xDC00 >> 10;
    const std::size_t length = is_pair ? 2 * kUnitBytes : kUnitBytes;
    out += !is_pair && *unit >> 11 == 0xD800 >> 11 ? "?" : text.substr(0, length);
    return length;
  }
  const bool is_escape = text.find_first_of(R"("\/bfnrt)", 1) == 1;
  out += is_escape ? text.substr(0, 2) : R"(\\)";  // As in a Windows path.
  return is_escape ? 2 : 1;
}

// From an opening quote to the closing one, or to the end of a truncated text.
void copy_string(std::string_view& text, std::string& out) {
  const std::size_t start = out.size();
  out += '"';
  std::size_t at = 1;
  while (at < text.size() && text[at] != '"') {
    if (text[at] == '\\') {
      at += copy_escape(text.substr(at), out);
    } else if (const char c = text[at++]; static_cast<unsigned char>(c) < ' ') {
      out += fmt::format("\\u{:04x}", int{c});
    } else {
      out += c;
    }
  }
  if (at < text.size()) out += text[at++];
  text.remove_prefix(at);
  if (simdjson::validate_utf8(&out[start], out.size() - start)) return;
  for (std::size_t i = start; i < out.size(); ++i) {
    if (static_cast<unsigned char>(out[i]) > 127) out[i] = '?';
  }
}

std::string plain_word(std::string_view word) {
  double value = 0;
  const char* const end = word.data() + word.size();
  const auto [after, error] = fast_float::from_chars(word.data() + (word[0] == '+'), end, value);
  const bool is_from_msvc = after != end && *after == '#';  // 1.#INF and its like.
  if (error == std::errc::invalid_argument || (after != end && !is_from_msvc))
    return std::string(word);
  return std::isfinite(value) && !is_from_msvc ? fmt::format("{}", value) : R"("not finite")";
}

}  // namespace

std::string without_odd_values(std::string_view json) {
  std::string out;
  out.reserve(json.size());
  while (!json.empty()) {
    if (json[0] == '"') {
      copy_string(json, out);
      continue;
    }
    const std::size_t word = std::min(json.find_first_of("{}[],:\" \t\r\n"), json.size());
    out += word == 0 ? std::string(1, json[0]) : plain_word(json.substr(0, word));
    json.remove_prefix(std::max<std::size_t>(word, 1));
  }
  return out;
}

}  // namespace shapedex::gltf
