#include "host/commands/option.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "host/io/text.h"

namespace shapedex::commands {
namespace {

template <class Number>
Number parsed(std::string_view text, Number least, Number most, std::string_view kind) {
  Number number{};
  const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc() || end != digits.end() || number != number)  // NOLINT(misc-redundant-*)
    throw UsageError(fmt::format("expected {}, not '{}'", kind, text));
  if (number < least) throw UsageError(fmt::format("must be at least {}, not {}", least, text));
  if (number > most) throw UsageError(fmt::format("must be at most {}, not {}", most, text));
  return number;
}

}  // namespace

double number_of(std::string_view text, double least, double most) {
  return parsed(text, least, most, "a number");
}

std::int64_t whole_number_of(std::string_view text, std::int64_t least, std::int64_t most) {
  return parsed(text, least, most, "a whole number");
}

std::vector<std::string> comma_separated(std::string_view text) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(','), text.size());
    if (end > 0) parts.emplace_back(trimmed(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

Option one_of(std::string name, std::vector<std::string> words, std::string help,
              std::function<void(Arguments&, std::size_t)> choose) {
  std::string value_text = fmt::format("{}", fmt::join(words, "|"));
  return {std::move(name), std::move(value_text), std::move(help),
          [words = std::move(words), choose = std::move(choose)](Arguments& arguments,
                                                                 const std::string& word) {
            const auto found = std::ranges::find(words, word);
            if (found == words.end())
              throw UsageError(fmt::format("'{}' is not one of: {}", word, fmt::join(words, ", ")));
            choose(arguments, found - words.begin());
          }};
}

}  // namespace shapedex::commands
