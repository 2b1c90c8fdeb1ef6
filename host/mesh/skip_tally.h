#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace shapedex {

/// Counts skipped files by the kind of their cause. It goes by the cause's words, since an index
/// keeps nothing else.
class SkipTally {
 public:
  struct Row {
    std::string kind;
    std::string_view remedy;
    std::uint64_t files = 0;
  };

  /// Returns how many files of this kind there are now.
  std::uint64_t add(std::string_view cause);
  /// The most frequent first.
  [[nodiscard]] std::vector<Row> rows() const;

 private:
  std::map<std::string, Row> rows_;
};

}  // namespace shapedex
