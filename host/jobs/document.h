// A job file and its overrides as one tree, each node knowing where it was written.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/file.h"
#include "shapedex/error.h"

namespace shapedex::jobs {

struct Node {
  enum Kind { kText, kNumber, kBoolean, kList, kTable };

  Kind kind = kTable;
  std::string key{};
  std::string text{};         ///< Of a scalar.
  std::vector<Node> items{};  ///< In the file's order.
  std::string where{};        ///< "job.toml: line 3", or the override.
  bool is_override = false;

  [[nodiscard]] const Node* find(std::string_view name) const;
  /// Throws the UsageError that says where the node is.
  [[noreturn]] void fail(std::string_view cause) const;
  /// Fails for an unknown `what`, and names the nearest of the valid ones.
  [[noreturn]] void fail_unknown(std::string_view what, std::string_view name,
                                 std::span<const std::string> valid) const;

  /// A scalar's text, or that of each item in a list of them.
  [[nodiscard]] std::vector<std::string> texts() const;
  /// The same, joined by commas.
  [[nodiscard]] std::string joined() const;
  [[nodiscard]] std::string toml() const;
  /// That of a table's key.
  [[nodiscard]] std::string text_or(std::string_view name, const std::string& fallback) const;

  /// Returns `read()`, and fails here with the message of any of the library's errors.
  template <class Read>
  auto checked(const Read& read) const {
    try {
      return read();
    } catch (const Error& error) {
      fail(key + ": " + error.what());
    }
  }
};

/// Levenshtein's, with a swap of neighbours as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b);

/// `source` names the text in messages.
Node parse_document(std::string_view text, const std::string& source,
                    std::span<const std::string> overrides);
Node read_document(const fs::path& file, std::span<const std::string> overrides);

}  // namespace shapedex::jobs
