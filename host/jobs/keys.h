// A job's keys, read as the commands' options.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "host/commands/option.h"
#include "host/jobs/document.h"

namespace shapedex::jobs {

/// Keys with their values as a command got them, paths resolved.
using Resolved = std::vector<std::pair<std::string, std::vector<std::string>>>;

/// Resolves the paths in a job: from its file's folder, or from one of its [path] table.
class Paths {
 public:
  Paths(const fs::path& file, const Node* named);

  /// `text` is one of the node's values.
  [[nodiscard]] fs::path of(const Node& node, const std::string& text) const;
  /// Fails unless it exists, or is among the `promised` outputs of earlier steps.
  [[nodiscard]] fs::path input(const Node& node, const std::string& text) const;
  void promise(const fs::path& output);

 private:
  /// Of a list, the first that exists, or else the first.
  [[nodiscard]] fs::path first_found(const Node& choices) const;

  fs::path folder_;
  std::map<std::string, std::pair<fs::path, Node>> named_;
  std::vector<fs::path> promised_;
};

/// Fails for a key of the table that is neither an option nor one of the `others`.
void check_keys(const Node& table, const commands::OptionList& options,
                std::vector<std::string> others);

/// Sets each option that the table has a key for. Those of an index or an output are left alone,
/// since a job has its own places for them.
Resolved set_options(const Node& table, const commands::OptionList& options, const Paths& paths,
                     commands::Arguments& arguments);

const commands::Command& command_named(std::string_view name);
/// Null if the command has none of that name.
const commands::Option* option_named(const commands::Command& command, std::string_view name);
/// Those of a command, less the ones named.
commands::OptionList options_of(const commands::Command& command,
                                std::initializer_list<std::string_view> without = {});

/// The tables [kind.NAME], or the one table [kind].
std::vector<Node> tables_of(const Node* kind);

}  // namespace shapedex::jobs
