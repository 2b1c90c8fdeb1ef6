#include "host/mesh/xml/xml_reader.h"

#include <fmt/core.h>

#include "host/mesh/bulk/tokenizer.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

template <class Read>
void read_value(std::string_view name, std::string_view value, std::string_view kind,
                const Read& read) {
  constexpr std::size_t kLongestQuote = 40;
  try {
    Tokenizer text(value);
    text.find_word();
    read(text);
    if (!text.find_word()) return;
  } catch (const DataError&) {  // Its line number would be the value's own.
  }
  throw DataError(fmt::format("{} is '{}', not {}", name, value.substr(0, kLongestQuote), kind));
}

}  // namespace

std::uint32_t read_xml_whole(std::string_view name, std::string_view value) {
  std::uint32_t whole = 0;
  read_value(name, value, "a whole number", [&](Tokenizer& text) { whole = text.count(); });
  return whole;
}

void read_xml_numbers(std::string_view name, std::string_view value, std::span<double> numbers) {
  const char* const kind = numbers.size() == 1 ? "a finite number" : "a full row of finite numbers";
  read_value(name, value, kind, [&](Tokenizer& text) {
    for (double& number : numbers) number = text.coordinate();
  });
}

XmlTag::XmlTag(std::string_view name, const char** attributes)
    : name_(without_prefix(name)), attributes_(attributes) {}

std::optional<std::string_view> XmlTag::find(std::string_view attribute) const {
  for (const char** pair = attributes_; *pair != nullptr; pair += 2) {
    if (without_prefix(pair[0]) == attribute) return pair[1];
  }
  return std::nullopt;
}

std::string_view XmlTag::text(std::string_view attribute) const {
  if (const auto value = find(attribute)) return *value;
  throw DataError(fmt::format("<{}> has no {}", name_, attribute));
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
    guarded(reader, [&](XmlReader& self) {
      if (++self.depth_ > kMaxNesting) {
        throw DataError(fmt::format("elements are nested over {} deep, the limit", kMaxNesting));
      }
      self.handlers_.open(XmlTag(name, pairs));
    });
  });
  XML_SetEndElementHandler(parser_.get(), [](void* reader, const char* name) {
    guarded(reader, [&](XmlReader& self) {
      --self.depth_;
      self.handlers_.close(without_prefix(name));
    });
  });
  if (!handlers_.text) return;
  XML_SetCharacterDataHandler(parser_.get(), [](void* reader, const char* piece, int size) {
    guarded(reader, [&](XmlReader& self) { self.handlers_.text(std::string_view(piece, size)); });
  });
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

}  // namespace shapedex
