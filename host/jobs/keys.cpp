#include "host/jobs/keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "host/io/text.h"
#include "host/mesh/model_file.h"
#include "host/store/selection.h"

namespace shapedex::jobs {
namespace {

using commands::Option;

// A mesh may lie inside an archive, or be a part of a file.
bool is_there(fs::path path) {
  std::error_code error;
  if (fs::exists(path, error) || fs::exists(without_label(path.native()), error)) return true;
  while (path.has_relative_path() && !fs::exists(path, error)) path = path.parent_path();
  return kind_of(path.native()) == FileKind::kArchive && fs::is_regular_file(path, error);
}

std::vector<std::string> values_for(const Option& option, const Node& node, const Paths& paths) {
  if (option.type == Option::kFlag) {
    if (node.kind != Node::kBoolean) node.fail(node.key + ": expected true or false");
    return {node.text};
  }
  if (node.kind == Node::kBoolean)
    node.fail(fmt::format("{}: expected {}", node.key, option.value_text));
  std::vector<std::string> values =
      option.form == Option::kSingle ? std::vector{node.joined()} : node.texts();
  if (option.role != Option::kPlain) {
    for (std::string& value : values) value = paths.input(node, value);
  }
  return values;
}

}  // namespace

Paths::Paths(const fs::path& file, const Node* named) : folder_(file.parent_path()) {
  if (named == nullptr) return;
  if (named->kind != Node::kTable) named->fail("path: expected a table of names and paths");
  for (const Node& item : named->items) named_.try_emplace(item.key, first_found(item), item);
}

fs::path Paths::first_found(const Node& choices) const {
  std::vector<fs::path> paths;
  for (const std::string& text : choices.texts()) paths.push_back(of(choices, text));
  if (paths.empty()) choices.fail(choices.key + ": the list is empty");
  const auto found = std::ranges::find_if(paths, is_there);
  return found != paths.end() ? *found : paths[0];
}

fs::path Paths::of(const Node& node, const std::string& text) const {
  if (text.empty()) node.fail(node.key + ": the path is empty");
  // A shell leaves the tilde in `--set path.models=~/parts` alone.
  if (const char* home = std::getenv("HOME"); home != nullptr && text.starts_with("~/"))
    return home + text.substr(1);
  const std::size_t close = text.find('}');
  if (!text.starts_with('{') || close == std::string::npos)
    return node.is_override ? fs::path(text) : folder_ / text;
  const std::string name = text.substr(1, close - 1);
  if (const auto found = named_.find(name); found != named_.end())
    return found->second.first.native() + text.substr(close + 1);
  std::vector<std::string> names;
  for (const auto& known : named_) names.push_back(known.first);
  node.fail_unknown("path", name, names);
}

fs::path Paths::input(const Node& node, const std::string& text) const {
  fs::path path = of(node, text);
  if (is_there(path) || std::ranges::count(pending_, resolved(path)) > 0) return path;
  const auto named =
      text.starts_with('{') ? named_.find(text.substr(1, text.find('}') - 1)) : named_.end();
  const bool can_be_set = named != named_.end() && !named->second.second.is_override;
  node.fail(fmt::format(
      "{}: {} does not exist{}", node.key, path.string(),
      can_be_set ? fmt::format("; --set path.{}=PATH says where it is", named->first) : ""));
}

void Paths::add_pending(const fs::path& output) { pending_.push_back(resolved(output)); }

void check_keys(const Node& table, const commands::OptionList& options,
                std::vector<std::string> others) {
  for (const Option& option : options) others.push_back(option.name);
  for (const Node& item : table.items) {
    if (std::ranges::count(others, item.key) > 0) continue;
    // A slip in "sweep" has been joined to the keys inside it.
    const std::string first = item.key.substr(0, item.key.find('.'));
    const bool is_known_prefix = std::ranges::any_of(
        others, [&](const std::string& other) { return other.starts_with(first + '.'); });
    item.fail_unknown("key", is_known_prefix ? item.key : first, others);
  }
}

Given values_in(const Node& table, const commands::OptionList& options, const Paths& paths) {
  Given given;
  for (const Option& option : options) {
    const Node* node = table.find(option.name);
    if (node != nullptr && option.role != Option::kIndex && option.role != Option::kOutput)
      given[option.name] = values_for(option, *node, paths);
  }
  return given;
}

void set_options(const Node& table, const commands::OptionList& options, const Given& given) {
  for (const Option& option : options) {
    try {
      commands::set_option(option, options, given, commands::kJobs);
    } catch (const Error& error) {
      const Node* node = table.find(option.name);
      (node != nullptr ? *node : table).fail(error.what());
    }
  }
}

std::vector<Node> tables_of(const Node* kind) {
  if (kind == nullptr) return {};
  if (kind->kind != Node::kTable)
    kind->fail(fmt::format("expected a table: [{0}], or one [{0}.NAME] for each", kind->key));
  // TOML makes a table of `sweep.k = [1, 2]` too, and a slip there must not become a name.
  const auto is_named_table = [&](const Node& item) {
    return item.kind == Node::kTable && edit_distance(ascii_lower(item.key), "sweep") > 1 &&
           (item.key != "contexts" || kind->key != "recipe");
  };
  if (std::ranges::none_of(kind->items, is_named_table)) return {*kind};
  for (const Node& item : kind->items) {
    if (!is_named_table(item)) {
      item.fail(fmt::format("'{}' belongs in one of the tables [{}.NAME], such as [{}.{}]",
                            item.key, kind->key, kind->key,
                            std::ranges::find_if(kind->items, is_named_table)->key));
    }
    if (item.key.empty() || item.key.size() > 64 ||
        ascii_lower(item.key).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") !=
            std::string::npos)
      item.fail("a table's name is 1 to 64 letters, digits, '_' or '-'");
  }
  return kind->items;
}

}  // namespace shapedex::jobs
