#pragma once

#include <expat.h>

#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shapedex {

/// For the value of an attribute or the text of an element. These throw a DataError that names it.
std::uint32_t read_xml_whole(std::string_view name, std::string_view value);
void read_xml_numbers(std::string_view name, std::string_view value, std::span<double> numbers);

/// Like `read_xml_numbers`, but it may be NaN or infinite: no triangle need use its vertex.
double read_xml_coordinate(std::string_view name, std::string_view value);

/// The namespaces that the open elements declare. Expat could track them, but it would refuse a
/// whole document for one undeclared prefix.
class XmlNamespaces {
 public:
  void enter(const char** attributes, std::size_t depth);
  void leave(std::size_t depth);
  /// Empty for a prefix that is not declared.
  [[nodiscard]] std::string_view uri_of(std::string_view prefix) const;

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> uris_;  ///< The innermost last.
  std::vector<std::pair<std::size_t, std::string>> declared_at_;
};

/// An opening tag.
struct XmlTag {
  std::string_view prefix, name;
  const char** attributes;
  const XmlNamespaces& namespaces;
  /// Whether it, or an element around it, is of another namespace than the document's root.
  bool is_foreign;

  /// One of the element's own attributes. Those of other namespaces may have the same names.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view attribute) const;
  /// An attribute of an extension, whose namespace has `uri_part` in it or is not declared.
  [[nodiscard]] std::optional<std::string_view> find_in(std::string_view uri_part,
                                                        std::string_view attribute) const;
  /// These throw a DataError if the attribute is missing or is something else.
  [[nodiscard]] std::string_view text(std::string_view attribute) const;
  [[nodiscard]] std::uint32_t whole(std::string_view attribute) const {
    return read_xml_whole(attribute, text(attribute));
  }
  void read_numbers(std::string_view attribute, std::span<double> numbers) const {
    read_xml_numbers(attribute, text(attribute), numbers);
  }
};

/// Streams a document's tags through Expat, so that a mesh's text is never held whole.
class XmlReader {
 public:
  struct Handlers {
    std::function<void(const XmlTag&)> open;
    /// These are not called for foreign elements.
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
  void open(std::string_view name, const char** attributes);
  void close(std::string_view name);

  std::string document_;
  Handlers handlers_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_;
  std::exception_ptr failure_;  ///< From a handler; it cannot pass through C.
  std::size_t depth_ = 0;
  XmlNamespaces namespaces_;
  std::string root_prefix_;
  std::size_t foreign_depth_ = 0;  ///< Of the outermost foreign element that is open, or 0.
};

/// For the unit names of 3MF and AMF. Throws a DataError for any other.
double metres_in(std::string_view unit);

}  // namespace shapedex
