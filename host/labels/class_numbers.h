#pragma once

#include <map>
#include <string>
#include <string_view>

#include "host/labels/labels.h"

namespace shapedex {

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
