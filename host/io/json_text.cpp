#include "host/io/json_text.h"

#include <nlohmann/json.hpp>

namespace shapedex {

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Json Json::object(const Members& members) {
  std::string text = "{";
  for (const auto& [key, value] : members) {
    if (text.size() > 1) text += ',';
    text.append(key.text_).append(":").append(value.text_);
  }
  return raw(std::move(text += '}'));
}

std::string Json::spaced() const {
  std::string text;
  text.reserve(2 * text_.size());
  bool is_quoted = false, is_escaped = false;
  for (const char c : text_) {
    text += c;
    if (c == '"' && !is_escaped) is_quoted = !is_quoted;
    is_escaped = c == '\\' && !is_escaped;
    if (!is_quoted && (c == ',' || c == ':')) text += ' ';
  }
  return text;
}

std::string Json::indented() const { return nlohmann::ordered_json::parse(text_).dump(2); }

}  // namespace shapedex
