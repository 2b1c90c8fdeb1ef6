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

OptionList::OptionList(std::initializer_list<OptionList> parts) {
  for (const OptionList& part : parts) insert(end(), part.begin(), part.end());
}

OptionList OptionList::of(Front front) const {
  OptionList some = *this;
  std::erase_if(some, [&](const Option& option) { return (option.fronts & front) == 0; });
  return some;
}

const Option* OptionList::find(std::string_view name) const {
  const auto found = std::ranges::find(*this, name, &Option::name);
  return found == end() ? nullptr : &*found;
}

std::string spelling_of(const std::string& name, Front front) {
  if (front == kCommandLine) return (name.size() == 1 ? "-" : "--") + name;
  std::string spelling = name;
  if (front == kPython) std::ranges::replace(spelling, '-', '_');
  return spelling;
}

void set_option(const Option& option, const OptionList& options, const Given& given, Front front) {
  const auto is_on = [&](const std::string& name) {
    const auto found = given.find(name);
    if (found == given.end() || found->second.empty()) return false;
    const Option* own = options.find(name);
    return own == nullptr || own->type != Option::kFlag || found->second[0] != "false";
  };
  const auto is_met = [&](const std::string& name) {
    return is_on(name) || std::ranges::any_of(options, [&](const Option& other) {
             return other.stands_for == name && is_on(other.name);
           });
  };
  const std::string name = front == kCommandLine && option.is_positional
                               ? option.value_text
                               : spelling_of(option.name, front);
  if (option.is_required && !is_met(option.name)) throw UsageError("'" + name + "' is missing");
  if (!given.contains(option.name)) return;
  const std::vector<std::string>& values = given.at(option.name);
  if (is_on(option.name)) {
    const bool is_usual = !option.words.empty() && values[0] == option.words[0];
    if (!option.needs.empty() && !is_met(option.needs) && !is_usual)
      throw UsageError(fmt::format("'{}' needs '{}'", name, spelling_of(option.needs, front)));
    if (is_on(option.excludes)) {
      throw UsageError(
          fmt::format("'{}' cannot go with '{}'", name, spelling_of(option.excludes, front)));
    }
  }
  try {
    for (const std::string& value : values) {
      for (const std::string& item :
           option.form == Option::kList ? comma_separated(value) : std::vector{value})
        option.set(item);
    }
  } catch (const UsageError& error) {
    // As Python's own messages read.
    const bool runs_on = front == kPython && std::string_view(error.what()).starts_with("must ");
    throw UsageError(name + (runs_on ? " " : ": ") + error.what());
  }
}

Option flag(std::string name, std::string help, bool& field) {
  return {std::move(name), "", std::move(help), Option::kFlag,
          [&field](const std::string& value) { field = value == "true"; }};
}

Option one_of(std::string name, std::vector<std::string> words, std::string help,
              std::function<void(std::size_t)> choose) {
  Option option{std::move(name), fmt::format("{}", fmt::join(words, "|")), std::move(help),
                Option::kWord};
  option.words = words;
  option.set = [words = std::move(words), choose = std::move(choose)](const std::string& word) {
    const auto found = std::ranges::find(words, word);
    if (found == words.end())
      throw UsageError(fmt::format("'{}' is not one of: '{}'", word, fmt::join(words, "', '")));
    choose(found - words.begin());
  };
  return option;
}

Option part_of(std::string name, std::string help, unsigned& part, unsigned& parts) {
  return {std::move(name), "I/N", std::move(help), Option::kPart, [&](std::string_view text) {
            const std::size_t slash = text.find('/');
            if (slash == std::string_view::npos) throw UsageError("expected I/N, with I at most N");
            parts = whole_number_of(text.substr(slash + 1), 1, UINT32_MAX);
            part = whole_number_of(text.substr(0, slash), 0, parts) % parts;
          }};
}

Option numbers(std::string name, std::string help, std::vector<double>& field, double least,
               double most) {
  const auto add = [=, &field](const std::string& text) {
    field.push_back(number_of(text, least, most));
  };
  return {std::move(name), "LIST", std::move(help), Option::kNumber, add, Option::kList};
}

}  // namespace shapedex::commands
