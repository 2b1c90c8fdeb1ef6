#include "host/jobs/document.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <numeric>

#include "host/io/json_text.h"
#include "host/io/text.h"
#include "host/mesh/unicode.h"

namespace shapedex::jobs {
namespace {

Node node_of(const toml::node& value, std::string key, const std::string& source,
             bool is_override) {
  Node node{
      .key = std::move(key),
      .where = is_override ? source : fmt::format("{}: line {}", source, value.source().begin.line),
      .is_override = is_override};
  if (const toml::table* table = value.as_table()) {
    std::vector<std::pair<toml::source_position, Node>> members;
    for (const auto& [name, member] : *table) {
      members.emplace_back(member.source().begin,
                           node_of(member, std::string(name.str()), source, is_override));
    }
    std::ranges::stable_sort(members, [](auto& a, auto& b) { return a.first < b.first; });
    for (auto& member : members) node.items.push_back(std::move(member.second));
  } else if (const toml::array* list = value.as_array()) {
    node.kind = Node::kList;
    for (const toml::node& item : *list)
      node.items.push_back(node_of(item, node.key, source, is_override));
  } else if (value.is_string()) {
    node.kind = Node::kText;
    node.text = value.as_string()->get();
  } else if (value.is_boolean()) {
    node.kind = Node::kBoolean;
    node.text = fmt::format("{}", value.as_boolean()->get());
  } else if (value.is_number()) {
    node.kind = Node::kNumber;
    node.text = value.is_integer() ? fmt::format("{}", value.as_integer()->get())
                                   : fmt::format("{}", value.as_floating_point()->get());
  } else {
    node.fail(node.key + ": a date or a time needs quotes");
  }
  return node;
}

// Whatever is not a list, a table, a flag or quoted stays as it was typed.
Node value_of(std::string_view text, const std::string& key, const std::string& source) {
  Node plain{Node::kText, key, std::string(text), {}, source, true};
  if (text.find_first_of("[{\"'") != 0 && text != "true" && text != "false") return plain;
  try {
    return node_of(*toml::parse(fmt::format("value = {}", text)).get("value"), key, source, true);
  } catch (const toml::parse_error& error) {
    if (text.starts_with('{') && text.find('=') == std::string_view::npos) return plain;
    plain.fail(error.description());
  }
}

void apply_override(Node& document, std::string_view assignment) {
  const Node place{.where = fmt::format("--set {}", assignment), .is_override = true};
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) place.fail("expected KEY=VALUE");
  std::string_view path = trimmed(assignment.substr(0, equals));
  Node* table = &document;
  for (int depth = 0;; ++depth) {
    const std::string key(path.substr(0, path.find('.')));
    const bool is_last = key.size() == path.size();
    auto found = std::ranges::find(table->items, key, &Node::key);
    // A slip in the name of a step or a path would add one, and leave the intended one as it was.
    const bool is_name =
        depth == 1 && (is_last ? table->key == "path" : key != "sweep" && key != "contexts");
    if (found == table->items.end() && is_name) {
      std::vector<std::string> names;
      for (const Node& item : table->items) names.push_back(item.key);
      place.fail_unknown(table->key, key, names);
    }
    if (found == table->items.end()) {
      found = table->items.insert(found, place);
      found->key = key;
    }
    if (is_last) {
      *found = value_of(trimmed(assignment.substr(equals + 1)), key, place.where);
      return;
    }
    if (found->kind != Node::kTable) place.fail(fmt::format("'{}' is not a table", key));
    table = &*found;
    path.remove_prefix(key.size() + 1);
  }
}

}  // namespace

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost.back().back();
}

const Node* Node::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Node::key);
  return found == items.end() ? nullptr : &*found;
}

void Node::fail(std::string_view cause) const {
  throw UsageError(fmt::format("{}: {}", where, cause));
}

void Node::fail_unknown(std::string_view what, std::string_view name,
                        std::span<const std::string> valid) const {
  if (valid.empty()) fail(fmt::format("unknown {} '{}'; the job has none", what, name));
  const std::string lower = ascii_lower(name.substr(0, 100));
  const auto nearest = std::ranges::min_element(valid, {}, [&](const std::string& other) {
    return edit_distance(lower, ascii_lower(other.substr(0, 100)));
  });
  fail(fmt::format("unknown {} '{}'; did you mean '{}'?", what, name, *nearest));
}

std::vector<std::string> Node::texts() const {
  if (kind == kTable) fail(key + ": expected a value, not a table");
  if (kind != kList) return {text};
  std::vector<std::string> all;
  for (const Node& item : items) {
    if (item.kind == kList || item.kind == kTable) fail(key + ": expected a list of plain values");
    all.push_back(item.text);
  }
  return all;
}

std::string Node::joined() const { return fmt::format("{}", fmt::join(texts(), ",")); }

std::string Node::toml() const {
  if (kind == kList)
    return Json::list(items, [](const Node& item) { return Json::raw(item.toml()); }).text();
  const bool is_typed_number =
      is_override && !text.empty() && text.find_first_not_of("0123456789.+-e") == std::string::npos;
  return kind == kText && !is_typed_number ? json_string(text) : joined();
}

std::string Node::text_or(std::string_view name, const std::string& fallback) const {
  const Node* node = find(name);
  return node != nullptr ? node->joined() : fallback;
}

Node parse_document(std::string_view text, const std::string& source,
                    std::span<const std::string> overrides) {
  Node document;
  try {
    document = node_of(toml::parse(text), "", source, false);
  } catch (const toml::parse_error& error) {
    throw UsageError(
        fmt::format("{}: line {}: {}", source, error.source().begin.line, error.description()));
  }
  for (const std::string& assignment : overrides) apply_override(document, assignment);
  return document;
}

Node read_document(const fs::path& file, std::span<const std::string> overrides) {
  constexpr std::uint64_t kMaxBytes = std::uint64_t{1} << 20;
  std::string text = read_file(file, kMaxBytes);
  decode_marked_utf16(text);
  return parse_document(text, file.string(), overrides);
}

}  // namespace shapedex::jobs
