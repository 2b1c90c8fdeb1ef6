#include "host/mesh/cad/exchange.h"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "host/io/text.h"
#include "host/mesh/unicode.h"
#include "shapedex/error.h"

namespace shapedex::step {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

// Line breaks mean nothing even inside a string or a number, and some writers put them there.
std::string compacted(std::string_view bytes) {
  std::string text(bytes.size(), '\0');
  std::size_t size = 0;
  bool is_in_string = false;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char c = bytes[i];
    if (c == '\'') is_in_string = !is_in_string;
    if (is_in_string) {
      if (c != '\n' && c != '\r') text[size++] = c;
    } else if (c == '/' && bytes.substr(i).starts_with("/*")) {
      i = std::min(bytes.find("*/", i + 2), bytes.size()) + 1;
    } else if (static_cast<unsigned char>(c) > ' ') {
      text[size++] = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    }
  }
  text.resize(size);
  return text;
}

// Takes what comes before the first `end` that is outside strings and brackets, and that `end`.
std::string_view take_until(std::string_view& text, char end) {
  std::ptrdiff_t depth = 0;
  std::size_t i = 0;
  for (; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\'') i = std::min(text.find('\'', i + 1), text.size() - 1);
    depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    if (c == end && (depth == 0 || end == ';')) break;
  }
  const std::string_view taken = text.substr(0, i);
  text.remove_prefix(std::min(i + 1, text.size()));
  return taken;
}

// Takes "#12" off the front. 0, which no entity has, if that is not there.
Id take_id(std::string_view& text) {
  Id id = 0;
  if (!text.starts_with('#')) return id;
  text.remove_prefix(std::from_chars(&text[0] + 1, text.data() + text.size(), id).ptr - &text[0]);
  return id;
}

// The bracketed fields of a complex entity's record, or nothing.
std::string_view record_of(std::string_view complex, std::string_view type) {
  for (std::string_view rest = complex.substr(1); rest.size() > 1;) {
    const std::string_view from = rest;
    const std::string_view record = from.substr(0, take_until(rest, ')').size() + 1);
    if (record.substr(0, record.find('(')) == type) return record.substr(type.size());
  }
  return {};
}

std::string from_hex(std::string_view digits, const char* character_set) {
  std::string bytes(digits.size() / 2, '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    unsigned char byte = '?';
    std::from_chars(&digits[2 * i], &digits[2 * i] + 2, byte, 16);
    bytes[i] = static_cast<char>(byte);
  }
  return decoded(bytes, character_set).value_or("?");
}

}  // namespace

void Value::refuse(std::string_view expected) const {
  throw DataError(fmt::format("entity #{} lacks {}", owner_, expected));
}

Id Value::id() const {
  std::string_view rest = text_;
  const Id id = take_id(rest);
  if (id == 0 || !rest.empty()) refuse("a reference to another");
  return id;
}

double Value::number() const {
  std::string_view digits = text_;
  if (const std::size_t open = digits.find('('); open != kNowhere && digits.ends_with(')'))
    digits = digits.substr(open + 1, digits.size() - open - 2);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  double value = 0;
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = fast_float::from_chars(digits.data(), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value)) refuse("a number");
  return value;
}

std::string Value::string() const {
  std::string plain;
  if (text_.size() < 2 || !text_.starts_with('\'')) return plain;
  for (std::string_view rest = text_.substr(1, text_.size() - 2); !rest.empty();) {
    std::size_t length = 1;
    if (rest.starts_with("\\X2\\") || rest.starts_with("\\X4\\")) {
      const std::string_view digits = rest.substr(4, rest.find('\\', 4) - 4);
      plain += from_hex(digits, rest[2] == '2' ? "UTF-16BE" : "UTF-32BE");
      length = digits.size() + 8;
    } else if (rest.starts_with("\\X\\")) {
      plain += from_hex(rest.substr(3, 2), "ISO-8859-1");
      length = 5;
    } else if (rest.starts_with("\\S\\") && rest.size() > 3) {
      plain +=
          decoded(std::string(1, static_cast<char>(rest[3] | 0x80)), "ISO-8859-1").value_or("");
      length = rest[3] == '\'' ? 5 : 4;
    } else {
      plain += rest[0];
      if (rest.starts_with("''") || rest.starts_with("\\\\")) length = 2;
    }
    rest.remove_prefix(std::min(length, rest.size()));
  }
  return plain;
}

std::vector<Value> Value::list() const {
  std::vector<Value> members;
  if (is_unset()) return members;
  if (!text_.starts_with('(') || !text_.ends_with(')')) refuse("a list");
  for (std::string_view rest = text_.substr(1, text_.size() - 2); !rest.empty();)
    members.emplace_back(take_until(rest, ','), owner_);
  return members;
}

Value Value::operator[](std::size_t place) const {
  if (!text_.starts_with('(') || !text_.ends_with(')')) refuse("a list");
  std::string_view rest = text_.substr(1, text_.size() - 2);
  for (std::size_t i = 0; i < place; ++i) take_until(rest, ',');
  if (rest.empty()) refuse("a field");
  return {take_until(rest, ','), owner_};
}

bool Entity::is(std::string_view name) const {
  return text.starts_with('(') ? !record_of(text, name).empty() : type() == name;
}

Value Entity::fields(std::string_view supertype) const {
  return {text.starts_with('(') ? record_of(text, supertype) : text.substr(type().size()), id};
}

Exchange::Exchange(std::string_view bytes) : text_(compacted(without_byte_order_mark(bytes))) {
  std::string_view rest = text_;
  if (!rest.starts_with("ISO-10303-21;"))
    throw DataError("it does not open with ISO-10303-21, as a STEP file does");
  bool is_in_data = false;
  while (!rest.empty()) {
    std::string_view statement = take_until(rest, ';');
    if (statement == "DATA" || statement.starts_with("DATA(")) {
      is_in_data = true;
    } else if (statement == "ENDSEC") {
      is_in_data = false;
    } else if (statement == "END-ISO-10303-21") {
      return;
    } else if (is_in_data && !rest.empty() && !statement.empty()) {
      const Id id = take_id(statement);
      if (id == 0 || !statement.starts_with('=') || !statement.ends_with(')')) {
        throw DataError(fmt::format("what follows entity #{} is no entity",
                                    entities_.empty() ? 0 : entities_.back().id));
      }
      const auto [place, is_new] = places_.try_emplace(id, entities_.size());
      if (is_new) entities_.push_back({id, statement.substr(1)});
      if (entities_[place->second].text != statement.substr(1))
        throw DataError(fmt::format("it has two entities #{}", id));
    }
  }
  if (is_in_data || entities_.empty()) throw DataError("the file is truncated");
}

const Entity& Exchange::at(Id id) const {
  const auto place = places_.find(id);
  if (place == places_.end()) throw DataError(fmt::format("entity #{} is used, but missing", id));
  return entities_[place->second];
}

std::string Exchange::extract(std::span<const Id> items, Id context) const {
  std::string out =
      "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');\n"
      "FILE_NAME('','',(''),(''),'','','');\nFILE_SCHEMA(('AUTOMOTIVE_DESIGN'));\nENDSEC;\nDATA;\n"
      "#1=SHAPE_REPRESENTATION('',(";
  std::vector<Id> order;
  std::unordered_map<Id, std::size_t> numbers;
  const auto refer_to = [&](Id id, std::string_view after) {
    const auto [number, is_new] = numbers.try_emplace(id, order.size() + 2);
    if (is_new) order.push_back(id);
    ((out += '#') += std::to_string(number->second)) += after;
  };
  for (const Id& item : items) refer_to(item, &item == &items.back() ? ")," : ",");
  refer_to(context, ");\n");
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
  for (std::size_t done = 0; done < order.size(); ++done) {
    std::string_view rest = at(order[done]).text;
    refer_to(order[done], "=");
    const bool is_unit = rest.find("CONVERSION_BASED_UNIT(") != kNowhere;
    while (!rest.empty()) {
      const auto special = std::ranges::find_if(rest, [](char c) { return c == '#' || c == '\''; });
      out.append(rest.begin(), special);
      rest.remove_prefix(special - rest.begin());
      if (rest.starts_with('#')) {
        refer_to(take_id(rest), "");
      } else if (!rest.empty()) {
        // Only a unit's name bears on the shape. A doubled quote makes two strings in a row.
        const std::size_t length = std::min(rest.find('\'', 1), rest.size() - 1) + 1;
        if (!out.ends_with('\'')) out += is_unit ? rest.substr(0, length) : "''";
        rest.remove_prefix(length);
      }
    }
    out += ";\n";
  }
  return out + "ENDSEC;\nEND-ISO-10303-21;\n";
}

}  // namespace shapedex::step
