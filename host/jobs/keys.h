// A job's keys, read as the commands' options.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "host/commands/command.h"
#include "host/jobs/document.h"

namespace shapedex::jobs {

using commands::Given;

/// Resolves the paths in a job: from its file's folder, or from one of its [path] table.
class Paths {
 public:
  Paths(const fs::path& file, const Node* named);

  /// `text` is one of the node's values.
  [[nodiscard]] fs::path of(const Node& node, const std::string& text) const;
  /// Fails unless it exists, or is the pending output of an earlier step.
  [[nodiscard]] fs::path input(const Node& node, const std::string& text) const;
  void add_pending(const fs::path& output);

 private:
  /// Of a list, the first that exists, or else the first.
  [[nodiscard]] fs::path first_found(const Node& choices) const;

  fs::path folder_;
  std::map<std::string, std::pair<fs::path, Node>> named_;
  std::vector<fs::path> pending_;
};

/// Fails for a key of the table that is neither an option nor one of the `others`.
void check_keys(const Node& table, const commands::OptionList& options,
                std::vector<std::string> others);

/// The table's values for the options, with paths resolved. Those of an index or an output are left
/// out, since a job has its own places for them.
Given values_in(const Node& table, const commands::OptionList& options, const Paths& paths);
/// Fails at the table's key for a value that is refused.
void set_options(const Node& table, const commands::OptionList& options, const Given& given);

/// The tables [kind.NAME], or the one table [kind].
std::vector<Node> tables_of(const Node* kind);

}  // namespace shapedex::jobs
