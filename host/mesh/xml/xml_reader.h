#pragma once

#include <expat.h>

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace shapedex {

/// For the value of an attribute or the text of an element. These throw a DataError that names it.
std::uint32_t read_xml_whole(std::string_view name, std::string_view value);
void read_xml_numbers(std::string_view name, std::string_view value, std::span<double> numbers);

/// An opening tag. Names are compared without their namespace prefixes.
class XmlTag {
 public:
  XmlTag(std::string_view name, const char** attributes);

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] std::optional<std::string_view> find(std::string_view attribute) const;
  /// These throw a DataError if the attribute is missing or is something else.
  [[nodiscard]] std::string_view text(std::string_view attribute) const;
  [[nodiscard]] std::uint32_t whole(std::string_view attribute) const {
    return read_xml_whole(attribute, text(attribute));
  }
  void read_numbers(std::string_view attribute, std::span<double> numbers) const {
    read_xml_numbers(attribute, text(attribute), numbers);
  }

 private:
  std::string_view name_;
  const char** attributes_;
};

/// Streams a document's tags through Expat, so that a mesh's text is never held whole.
class XmlReader {
 public:
  struct Handlers {
    std::function<void(const XmlTag&)> open;
    std::function<void(std::string_view name)> close = [](std::string_view /*name*/) {};
    std::function<void(std::string_view piece)> text = nullptr;
  };

  /// A DataError, from the handlers too, starts with `document`, if it has a name, and the line.
  XmlReader(std::string document, Handlers handlers);
  XmlReader(const XmlReader&) = delete;

  void feed(std::string_view piece, bool is_last);

 private:
  template <class Action>
  static void guarded(void* reader, const Action& action);

  std::string document_;
  Handlers handlers_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_;
  std::exception_ptr failure_;  ///< From a handler; it cannot pass through C.
  std::size_t depth_ = 0;
};

}  // namespace shapedex
