#include "host/mesh/xml/xml_reader.h"

#include <fmt/core.h>

#include <utility>

#include "host/io/text.h"
#include "host/mesh/bulk/tokenizer.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

std::string_view prefix_of(std::string_view name) {
  const std::size_t colon = name.find(':');
  return name.substr(0, colon == std::string_view::npos ? 0 : colon);
}

template <class Read>
auto read_value(std::string_view name, std::string_view value, std::string_view kind,
                const Read& read) {
  constexpr std::size_t kLongestQuote = 40;
  try {
    Tokenizer text(value);
    text.find_word();
    const auto result = read(text);
    if (!text.find_word()) return result;
  } catch (const DataError&) {  // Its line number would be the value's own.
  }
  throw DataError(fmt::format("{} is '{}', not {}", name, value.substr(0, kLongestQuote), kind));
}

}  // namespace

std::uint32_t read_xml_whole(std::string_view name, std::string_view value) {
  return read_value(name, value, "a whole number", [](Tokenizer& text) { return text.count(); });
}

void read_xml_numbers(std::string_view name, std::string_view value, std::span<double> numbers) {
  const char* const kind = numbers.size() == 1 ? "a finite number" : "a full row of finite numbers";
  read_value(name, value, kind, [&](Tokenizer& text) {
    for (double& number : numbers) {
      number = text.number();
      if (!std::isfinite(number)) text.fail("it is not finite");
    }
    return numbers;
  });
}

double read_xml_coordinate(std::string_view name, std::string_view value) {
  return read_value(name, value, "a number", [](Tokenizer& text) { return text.number(); });
}

void XmlNamespaces::enter(const char** attributes, std::size_t depth) {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (pair[0][0] != 'x' || pair[0][1] != 'm') continue;
    const std::string_view name = pair[0];
    if (name != "xmlns" && prefix_of(name) != "xmlns") continue;
    declared_at_.emplace_back(depth, name == "xmlns" ? "" : without_prefix(name));
    uris_[declared_at_.back().second].emplace_back(pair[1]);
  }
}

void XmlNamespaces::leave(std::size_t depth) {
  for (; !declared_at_.empty() && declared_at_.back().first == depth; declared_at_.pop_back())
    uris_[declared_at_.back().second].pop_back();
}

std::string_view XmlNamespaces::uri_of(std::string_view prefix) const {
  const auto found = uris_.find(prefix);
  if (found == uris_.end() || found->second.empty()) return {};
  return found->second.back();
}

std::optional<std::string_view> XmlTag::find(std::string_view attribute) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (pair[0] == attribute) return pair[1];
  }
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (prefix_of(pair[0]) == prefix && without_prefix(pair[0]) == attribute) return pair[1];
  }
  return std::nullopt;
}

std::optional<std::string_view> XmlTag::find_in(std::string_view uri_part,
                                                std::string_view attribute) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    const std::string_view own = prefix_of(pair[0]);
    if (without_prefix(pair[0]) != attribute || own == "xmlns") continue;
    const std::string_view uri = own.empty() ? "" : namespaces.uri_of(own);
    if (uri.empty() || uri.find(uri_part) != std::string_view::npos) return pair[1];
  }
  return std::nullopt;
}

std::string_view XmlTag::text(std::string_view attribute) const {
  if (const auto value = find(attribute)) return *value;
  throw DataError(fmt::format("<{}> has no {}", name, attribute));
}

template <class Action>
void XmlReader::guarded(void* reader, const Action& action) {
  auto& self = *static_cast<XmlReader*>(reader);
  if (self.failure_) return;
  try {
    action(self);
  } catch (...) {
    self.failure_ = std::current_exception();
    XML_StopParser(self.parser_.get(), XML_FALSE);
  }
}

XmlReader::XmlReader(std::string document, Handlers handlers)
    : document_(std::move(document)),
      handlers_(std::move(handlers)),
      parser_(XML_ParserCreate(nullptr), XML_ParserFree) {
  if (!parser_) throw std::bad_alloc();
  XML_SetUserData(parser_.get(), this);
  XML_SetStartElementHandler(parser_.get(), [](void* reader, const char* name, const char** pairs) {
    guarded(reader, [&](XmlReader& self) { self.open(name, pairs); });
  });
  XML_SetEndElementHandler(parser_.get(), [](void* reader, const char* name) {
    guarded(reader, [&](XmlReader& self) { self.close(name); });
  });
  if (!handlers_.text) return;
  XML_SetCharacterDataHandler(parser_.get(), [](void* reader, const char* piece, int size) {
    guarded(reader, [&](XmlReader& self) {
      if (self.foreign_depth_ == 0) self.handlers_.text(std::string_view(piece, size));
    });
  });
}

void XmlReader::open(std::string_view name, const char** attributes) {
  if (++depth_ > kMaxNesting) {
    throw DataError(fmt::format("elements are nested over {} deep, the limit", kMaxNesting));
  }
  namespaces_.enter(attributes, depth_);
  const std::string_view prefix = prefix_of(name);
  if (depth_ == 1) root_prefix_ = prefix;
  if (foreign_depth_ == 0 && prefix != root_prefix_ && !prefix.empty()) {
    const std::string_view uri = namespaces_.uri_of(prefix);
    if (uri.empty() || uri != namespaces_.uri_of(root_prefix_)) foreign_depth_ = depth_;
  }
  handlers_.open({prefix, without_prefix(name), attributes, namespaces_, foreign_depth_ != 0});
}

void XmlReader::close(std::string_view name) {
  if (foreign_depth_ == 0) handlers_.close(without_prefix(name));
  if (foreign_depth_ == depth_) foreign_depth_ = 0;
  namespaces_.leave(depth_--);
}

void XmlReader::feed(std::string_view piece, bool is_last) try {
  constexpr std::size_t kMostAtOnce = 1 << 20;  // Expat copies what it is given.
  const auto parse = [&](std::string_view part, bool ends) {
    return XML_Parse(parser_.get(), part.data(), part.size(), ends) == XML_STATUS_OK;
  };
  while (piece.size() > kMostAtOnce && parse(piece.substr(0, kMostAtOnce), false))
    piece.remove_prefix(kMostAtOnce);
  if (piece.size() <= kMostAtOnce && parse(piece, is_last)) return;
  if (failure_) std::rethrow_exception(failure_);
  const XML_Error error = XML_GetErrorCode(parser_.get());
  if (error == XML_ERROR_NO_MEMORY) throw std::bad_alloc();
  throw DataError(fmt::format("the XML is damaged or truncated: {}", XML_ErrorString(error)));
} catch (const DataError& error) {
  throw DataError(fmt::format("{}line {}: {}", document_.empty() ? "" : document_ + ", ",
                              XML_GetCurrentLineNumber(parser_.get()), error.what()));
}

double metres_in(std::string_view unit) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"micron", 1e-6}, {"millimeter", 1e-3}, {"centimeter", 1e-2}, {"meter", 1},
      {"inch", 0.0254}, {"foot", 0.3048},     {"feet", 0.3048}};
  for (const auto& [name, metres] : kUnits) {
    if (ascii_lower(unit) == name) return metres;
  }
  throw DataError("the unit '" + std::string(unit) + "' is unknown");
}

}  // namespace shapedex
