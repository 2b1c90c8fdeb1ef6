// The Princeton Shape Benchmark's classification format: "PSB 1", the numbers of classes and of
// models, and then for each class its name, its parent, its size and that many ids.
#include <fmt/core.h>

#include <charconv>

#include "host/io/text.h"
#include "host/labels/labels.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

class Words {
 public:
  explicit Words(std::string_view text) : text_(without_byte_order_mark(text)) {}

  bool has_more() {
    for (line_ = trimmed(line_); line_.empty() && !text_.empty(); ++number_)
      line_ = trimmed(take_line(text_));
    return !line_.empty();
  }

  std::string_view take(std::string_view what) {
    if (!has_more()) fail(fmt::format("the file ends before {}", what));
    const std::string_view word = line_.substr(0, line_.find_first_of(" \t"));
    line_.remove_prefix(word.size());
    return word;
  }

  std::uint32_t take_count(std::string_view what) {
    const std::string_view word = take(what);
    std::uint32_t count = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), count);
    if (error != std::errc() || end != word.end())
      fail(fmt::format("expected {}, found '{}'", what, word.substr(0, 40)));
    return count;
  }

  /// Ids are numbers, or else stand alone on their lines. Anything else is the next class.
  [[nodiscard]] bool is_class_line(const std::string& first_word) const {
    return !trimmed(line_).empty() &&
           (first_word + std::string(line_)).find_first_not_of("0123456789 \t") !=
               std::string::npos;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw DataError(fmt::format("line {}: {}", number_, cause));
  }

 private:
  std::string_view text_;
  std::string_view line_;
  std::size_t number_ = 0;
};

// Each is "name (parent)", and a name has no spaces.
std::vector<std::string> without_needless_parents(std::vector<std::string> classes) {
  const auto name_of = [](const std::string& whole) { return whole.substr(0, whole.find(' ')); };
  std::map<std::string, int> uses;
  for (const std::string& whole : classes) ++uses[name_of(whole)];
  for (std::string& whole : classes) {
    if (uses[name_of(whole)] == 1) whole = name_of(whole);
  }
  return classes;
}

}  // namespace

Labels parse_cla(std::string_view text) {
  Words words(text);
  if (words.take("its header") != "PSB") words.fail("a .cla file starts with PSB");
  words.take_count("the format's version");
  words.take_count("the number of classes");
  const std::uint32_t promised = words.take_count("the number of models");

  Labels labels;
  ClassNumbers number_of;
  while (words.has_more()) {
    const std::string name(words.take("a class"));
    const std::string_view parent = words.take("the class's parent");
    // Two branches may each have a class of one name.
    const std::int32_t number =
        number_of(name == "-1" ? name : fmt::format("{} ({})", name, parent));
    for (std::uint32_t left = words.take_count("the class's size"); left > 0; --left) {
      labels.models.emplace_back(
          words.take(fmt::format("the last model of class {}", name.substr(0, 40))));
      labels.classes.push_back(number);
      if (words.is_class_line(labels.models.back()))
        words.fail(fmt::format("class {} has fewer models than it says", name));
    }
  }
  if (labels.models.size() != promised) {
    words.fail(fmt::format("the header promises {} models, but the classes hold {}", promised,
                           labels.models.size()));
  }
  labels.class_names = without_needless_parents(number_of.names());
  return labels;
}

}  // namespace shapedex
