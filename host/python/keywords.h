// A call's keyword arguments, read into the library's requests.
#pragma once

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "host/python/bindings.h"
#include "shapedex/eval.h"

namespace shapedex::python {

/// A keyword that is absent or None leaves the library's default in place.
class Keywords {
 public:
  explicit Keywords(const nb::kwargs& given) { left_.update(given); }

  /// None if it is absent.
  nb::object take(const char* name) { return left_.attr("pop")(name, nb::none()); }

  /// Says whether it was given. `expected` ends the sentence "NAME must be ...".
  template <class T>
  bool read(const char* name, T& value, const char* expected) {
    const nb::object given = take(name);
    if (!given.is_none() && !nb::try_cast(given, value)) refuse(name, given, expected);
    return !given.is_none();
  }
  bool read(const char* name, bool& value);
  bool read(const char* name, std::vector<std::string>& value);

  template <class T, class Target>
  void choose(const char* name, Target& value,
              std::initializer_list<std::pair<std::string_view, T>> choices) {
    std::string word;
    if (!read(name, word, "a string")) return;
    std::string known;
    for (const auto& [text, meaning] : choices) {
      if (text == word) return void(value = meaning);
      known.append(known.empty() ? "'" : ", '").append(text) += '\'';
    }
    refuse_word(name, word, known);
  }

  /// Raises TypeError for any that was not taken.
  void finish() const;

  [[noreturn]] static void refuse(const char* name, nb::handle given, const char* expected);

 private:
  [[noreturn]] static void refuse_word(const char* name, const std::string& word,
                                       const std::string& known);

  nb::dict left_;
};

inline constexpr const char* kCount = "a whole number that is not negative";
inline constexpr const char* kNumber = "a number";

Metric read_metric(Keywords& keywords);
Search read_search(Keywords& keywords);
LabelSource read_labels(Keywords& keywords, const char* file = "labels",
                        const char* pattern = "label_pattern");
/// From `preset` or `config`.
std::optional<Recipe> read_recipe(Keywords& keywords);
void read_matching(Keywords& keywords, std::optional<Matching>& matching);
void read_unit(Keywords& keywords, double& metres);

}  // namespace shapedex::python
