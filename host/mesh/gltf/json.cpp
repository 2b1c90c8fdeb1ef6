#include "host/mesh/gltf/json.h"

#include <fast_float/fast_float.h>
#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>

#include "host/io/text.h"
#include "host/mesh/reader_limits.h"
#include "shapedex/error.h"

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

// simdjson refuses a whole document for one odd value, which exporters leave in names and
// `extras`. This respells huge integers as floats, and bad escapes and control characters as what
// they evidently mean. NaN and infinity become strings, so that a use of one is still an error,
// and bytes that are no Unicode become question marks. The structure stays as it is.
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

simdjson::dom::element parse(simdjson::dom::parser& parser, std::string_view json) {
  json = without_byte_order_mark(json);
  while (json.ends_with('\0')) json.remove_suffix(1);  // Some writers pad a GLB's chunk so.
  simdjson::dom::element root;
  simdjson::error_code error = parser.allocate(json.size(), kMaxNesting);
  if (error == simdjson::SUCCESS) error = parser.parse(json.data(), json.size()).get(root);
  if (error != simdjson::SUCCESS && error != simdjson::MEMALLOC) {
    if (const std::string plain = without_odd_values(json); plain != json)
      error = parser.parse(plain.data(), plain.size()).get(root);
  }
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error != simdjson::SUCCESS) {
    throw DataError(fmt::format("its JSON is damaged or truncated: {}", error_message(error)));
  }
  return root;
}

}  // namespace

template <class T>
T Value::get(std::string_view kind) const {
  T value{};
  if (!element_) fail("is missing");
  if (element_->get(value) != simdjson::SUCCESS) fail(fmt::format("is not {}", kind));
  return value;
}

Value Value::at(std::string_view key) const {
  std::string place = place_.empty() ? place_ : place_ + '.';
  place += key;
  simdjson::dom::element member;
  const bool found =
      element_ && get<simdjson::dom::object>("an object")[key].get(member) == simdjson::SUCCESS &&
      !member.is_null();
  return {found ? std::optional(member) : std::nullopt, std::move(place)};
}

std::vector<Value> Value::items() const {
  std::vector<Value> items;
  if (!element_) return items;
  for (const simdjson::dom::element item : get<simdjson::dom::array>("an array")) {
    items.emplace_back(item, fmt::format("{}[{}]", place_, items.size()));
  }
  return items;
}

double Value::number() const { return get<double>("a number"); }

std::uint32_t Value::whole() const {
  const double value = number();
  if (value < 0 || value > UINT32_MAX || value != std::floor(value)) {
    fail(fmt::format("is {}, not a whole number from 0 to {}", value, UINT32_MAX));
  }
  return static_cast<std::uint32_t>(value);
}

std::uint32_t Value::index(std::size_t count) const {
  if (whole() >= count) fail(fmt::format("is {}, but there are only {}", whole(), count));
  return whole();
}

void Value::read_into(std::span<double> numbers) const {
  if (!element_) return;
  const auto array = get<simdjson::dom::array>("an array");
  bool fits = array.size() == numbers.size();
  auto number = numbers.begin();
  for (const simdjson::dom::element item : array) {
    fits = fits && item.get(*number++) == simdjson::SUCCESS;
  }
  if (!fits) fail(fmt::format("is not {} numbers", numbers.size()));
}

std::string_view Value::text() const { return get<std::string_view>("a string"); }

bool Value::flag_or(bool otherwise) const {
  return element_ ? get<bool>("true or false") : otherwise;
}

void Value::fail(std::string_view problem) const {
  throw DataError(fmt::format("{} {}", place_.empty() ? "its JSON" : place_, problem));
}

Document::Document(std::string_view json) : root_(parse(parser_, json), "") {}

const std::vector<Value>& Document::all(std::string_view name) {
  const auto known = arrays_.find(name);
  if (known != arrays_.end()) return known->second;
  return arrays_.emplace(name, root_.at(name).items()).first->second;
}

}  // namespace shapedex::gltf
