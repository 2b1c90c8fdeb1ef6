// The grammar of the commands, which the command line and job files share.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/commands/commands.h"
#include "shapedex/error.h"

namespace shapedex::commands {

struct Option {
  enum Form { kValue, kFlag, kRepeated };
  /// What a value stands for. A job finds files and tracks their changes by it.
  enum Role { kPlain, kIndex, kInput, kMesh, kOutput };

  std::string name;        ///< Without dashes. It is also the key in a job.
  std::string value_text;  ///< For the help.
  std::string help;
  /// Throws a UsageError, which does not name the option. A flag gets no text.
  std::function<void(Arguments&, const std::string&)> set;
  Form form = kValue;
  Role role = kPlain;
  bool is_positional = false;
  bool is_required = false;
  std::string needs{};
  std::string excludes{};

  [[nodiscard]] Option as(Role other) const { return with(&Option::role, other); }
  [[nodiscard]] Option repeated() const { return with(&Option::form, kRepeated); }
  [[nodiscard]] Option required() const { return with(&Option::is_required, true); }
  [[nodiscard]] Option positional() const { return with(&Option::is_positional, true); }
  [[nodiscard]] Option needing(std::string other) const {
    return with(&Option::needs, std::move(other));
  }
  [[nodiscard]] Option excluding(std::string other) const {
    return with(&Option::excludes, std::move(other));
  }

 private:
  template <class T>
  [[nodiscard]] Option with(T Option::*member, T value) const {
    Option changed = *this;
    changed.*member = std::move(value);
    return changed;
  }
};

using OptionList = std::vector<Option>;

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  int (*run)(Arguments&, Console&);
  OptionList options;
};

/// All but `run`, which is made of them.
std::span<const Command> single_commands();

/// These throw a UsageError for text that they cannot take.
double number_of(std::string_view text, double least, double most);
std::int64_t whole_number_of(std::string_view text, std::int64_t least, std::int64_t most);
std::vector<std::string> comma_separated(std::string_view text);

/// `field(arguments)` is a reference to what an option sets.
template <class Field>
Option text(std::string name, std::string value_text, std::string help, Field field) {
  return {std::move(name), std::move(value_text), std::move(help),
          [field](Arguments& arguments, const std::string& value) { field(arguments) = value; }};
}

template <class Field>
Option texts(std::string name, std::string value_text, std::string help, Field field) {
  return {std::move(name), std::move(value_text), std::move(help),
          [field](Arguments& arguments, const std::string& value) {
            field(arguments).emplace_back(value);
          },
          Option::kRepeated};
}

template <class Field>
Option flag(std::string name, std::string help, Field field) {
  return {std::move(name), "", std::move(help),
          [field](Arguments& arguments, const std::string&) { field(arguments) = true; },
          Option::kFlag};
}

/// `choose` gets the word's place among `words`.
Option one_of(std::string name, std::vector<std::string> words, std::string help,
              std::function<void(Arguments&, std::size_t)> choose);

/// The words are in the order of the enumeration's values.
template <class Enum, class Field>
Option choice(std::string name, std::vector<std::string> words, std::string help, Field field) {
  return one_of(std::move(name), std::move(words), std::move(help),
                [field](Arguments& arguments, std::size_t place) {
                  field(arguments) = static_cast<Enum>(place);
                });
}

}  // namespace shapedex::commands
