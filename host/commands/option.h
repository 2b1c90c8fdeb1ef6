// What an option is. The command line, jobs and Python all read the same declarations, and set them
// through `set_option`, so they take and refuse the same values.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "shapedex/error.h"

namespace shapedex::commands {

enum Front { kCommandLine = 1, kJobs = 2, kPython = 4 };

/// It is bound to the request that it sets, which must outlive it.
struct Option {
  using Setter = std::function<void(const std::string&)>;
  /// Every front gives a value as text: a flag as "true" or "false", a part as "I/N", weights as
  /// "X,Y,Z" or "auto", and a box as "XxYxZ".
  enum Type { kFlag, kWhole, kNumber, kText, kWord, kPart, kWeights, kBox };
  /// A list is repeated too, and commas separate its values.
  enum Form { kSingle, kRepeated, kList };
  /// What a value stands for. A job finds files and tracks their changes by it.
  enum Role { kPlain, kIndex, kInput, kMesh, kOutput };
  /// What a value changes. A job decides by it what to do again.
  enum Effect { kResult, kPresentation, kSpeed };

  std::string name;        ///< Without dashes. Python has underscores for its hyphens.
  std::string value_text;  ///< For the help.
  std::string help;
  Type type = kText;
  Setter set{};  ///< Throws a UsageError, which does not name the option.
  Form form = kSingle;
  std::vector<std::string> words{};  ///< The only values that it takes, if there are any.
  Role role = kPlain;
  Effect effect = kResult;
  unsigned fronts = kCommandLine | kJobs | kPython;
  bool is_positional = false;
  bool is_required = false;
  /// Names of other options. With its first word, an option needs none.
  std::string needs{}, excludes{};
  std::string stands_for{};   ///< Another option, which counts as given if this one is.
  std::string python_help{};  ///< If a value is written differently there.

  Option& as(Form other) { return with(form, other); }
  Option& as(Role other) { return with(role, other); }
  Option& changing(Effect other) { return with(effect, other); }
  Option& only(unsigned some) { return with(fronts, some); }
  Option& required() { return with(is_required, true); }
  Option& positional() { return with(is_positional, true); }
  Option& needing(std::string other) { return with(needs, std::move(other)); }
  Option& excluding(std::string other) { return with(excludes, std::move(other)); }
  Option& standing_for(std::string other) { return with(stands_for, std::move(other)); }
  Option& in_python(std::string text) { return with(python_help, std::move(text)); }

 private:
  template <class T>
  Option& with(T& member, T value) {
    member = std::move(value);
    return *this;
  }
};

/// Options are set in the order of their list.
struct OptionList : std::vector<Option> {
  OptionList() = default;
  OptionList(const Option& one) { push_back(one); }
  OptionList(std::initializer_list<OptionList> parts);

  [[nodiscard]] OptionList of(Front front) const;
  /// Null if there is none of that name.
  [[nodiscard]] const Option* find(std::string_view name) const;
};

/// Values by their options' names.
using Given = std::map<std::string, std::vector<std::string>>;

/// Checks one of `options` against the others and sets it, if it is given. The messages spell names
/// as that front does.
void set_option(const Option& option, const OptionList& options, const Given& given, Front front);
std::string spelling_of(const std::string& name, Front front);

/// These throw a UsageError for text that they cannot take.
double number_of(std::string_view text, double least, double most);
std::int64_t whole_number_of(std::string_view text, std::int64_t least, std::int64_t most);
std::vector<std::string> comma_separated(std::string_view text);

Option flag(std::string name, std::string help, bool& field);
/// `choose` gets the word's place among `words`.
Option one_of(std::string name, std::vector<std::string> words, std::string help,
              std::function<void(std::size_t)> choose);
/// "I/N", as a part counted from 0 and the number of parts. N/N is 0/N.
Option part_of(std::string name, std::string help, unsigned& part, unsigned& parts);

/// The words are in the order of the enumeration's values.
template <class Enum>
Option choice(std::string name, std::vector<std::string> words, std::string help, Enum& field) {
  return one_of(std::move(name), std::move(words), std::move(help),
                [&field](std::size_t place) { field = static_cast<Enum>(place); });
}

template <class Text>
Option text(std::string name, std::string value_text, std::string help, Text& field) {
  return {std::move(name), std::move(value_text), std::move(help), Option::kText,
          [&field](const std::string& value) { field = value; }};
}

template <class Text>
Option text(std::string name, std::string value_text, std::string help, std::vector<Text>& field) {
  const auto add = [&field](const std::string& value) { field.emplace_back(value); };
  return {std::move(name),  std::move(value_text), std::move(help), Option::kText, add,
          Option::kRepeated};
}

template <class Path>
Option path(Option::Role role, std::string name, std::string value_text, std::string help,
            Path& field) {
  Option option = text(std::move(name), std::move(value_text), std::move(help), field);
  option.role = role;
  return option;
}

template <class Whole>
Option whole(std::string name, std::string help, Whole& field, std::int64_t least,
             std::int64_t most = INT64_MAX) {
  return {std::move(name), "N", std::move(help), Option::kWhole,
          [=, &field](const std::string& value) { field = whole_number_of(value, least, most); }};
}

template <class Number>
Option number(std::string name, std::string value_text, std::string help, Number& field,
              double least, double most = HUGE_VAL) {
  return {std::move(name), std::move(value_text), std::move(help), Option::kNumber,
          [=, &field](const std::string& value) { field = number_of(value, least, most); }};
}

Option numbers(std::string name, std::string help, std::vector<double>& field, double least,
               double most = HUGE_VAL);

}  // namespace shapedex::commands
