#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/file.h"
#include "shapedex/eval.h"

namespace shapedex {

inline constexpr std::int32_t kNoClass = -1;

/// Models and their classes, in a label file's order.
struct Labels {
  std::string source;  ///< For messages.
  std::vector<std::string> models;
  std::vector<std::int32_t> classes;  ///< Numbered from 0, or kNoClass for a distractor.
  std::vector<std::string> class_names;
};

/// By its ending: .cla, or .csv, .tsv and .txt.
Labels read_labels(const fs::path& file);

/// Messages give the line but not the file.
Labels parse_cla(std::string_view text);
Labels parse_label_table(std::string_view text);

/// Each label's position in `names`. A label is a whole name or its last parts, with or without the
/// ending; the number 812 also stands for m812. A name may be such a form of its label too. Throws
/// a DataError unless each finds one model of its own.
std::vector<std::uint32_t> models_of(const Labels& labels, std::span<const std::string> names);

/// Models with their classes, in a label file's order if there is one.
struct LabelledModels {
  std::vector<std::uint32_t> models;
  std::vector<std::int32_t> classes;
  std::vector<std::string> class_names;
};

LabelledModels labelled_models(std::span<const std::string> names, const LabelSource& source);

/// Numbers class names as they come. An empty one, and the benchmark's "-1", is no class.
class ClassNumbers {
 public:
  std::int32_t operator()(std::string_view name) {
    if (name.empty() || name == "-1") return kNoClass;
    return numbers_.try_emplace(std::string(name), numbers_.size()).first->second;
  }

  /// By number.
  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> names(numbers_.size());
    for (const auto& [name, number] : numbers_) names[number] = name;
    return names;
  }

 private:
  std::map<std::string, std::int32_t> numbers_;
};

}  // namespace shapedex
