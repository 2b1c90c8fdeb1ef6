#include "host/jobs/variants.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/commands/option.h"

namespace shapedex::jobs {
namespace {

bool is_range(const Node& node) {
  return node.find("from") != nullptr || node.find("to") != nullptr;
}

void flatten(const Node& table, const std::string& prefix, std::vector<Node>& flat) {
  for (Node item : table.items) {
    item.key.insert(0, prefix);
    if (item.kind == Node::kTable && !is_range(item)) {
      flatten(item, item.key + '.', flat);
    } else {
      flat.push_back(std::move(item));
    }
  }
}

std::vector<Node> flattened(const Node& table) {
  if (table.kind != Node::kTable) table.fail(table.key + ": expected a table");
  std::vector<Node> flat;
  flatten(table, "", flat);
  return flat;
}

std::vector<Node> values_in_range(const Node& range) {
  const std::vector<std::string> keys{"from", "to", "step"};
  for (const Node& item : range.items) {
    if (std::ranges::count(keys, item.key) == 0) item.fail_unknown("key", item.key, keys);
  }
  const auto number = [&](const char* key, double least) {
    const Node* node = range.find(key);
    if (node == nullptr) range.fail(fmt::format("{}: a range needs '{}'", range.key, key));
    return node->checked([&] { return commands::number_of(node->joined(), least, 1e9); });
  };
  const double from = number("from", -1e9);
  const double step = range.find("step") != nullptr ? number("step", 1e-9) : 1;
  const double steps = std::floor((number("to", from) - from) / step + 1e-9);
  if (steps >= kMostVariants)
    range.fail(fmt::format("a sweep has at most {} values", kMostVariants));
  std::vector<Node> values;
  for (int i = 0; i <= steps; ++i) {
    // Ten digits, so that three steps of 0.2 make 0.6.
    values.push_back({Node::kNumber, "", fmt::format("{:.10g}", from + i * step), {}, range.where});
  }
  return values;
}

// One way through a sweep or a list of cases.
struct Choice {
  std::vector<Node> values;
  Settings settings;
};

std::vector<Choice> choices_in_sweep(const Node& sweep) {
  if (sweep.kind != Node::kList && sweep.kind != Node::kTable)
    sweep.fail(sweep.key +
               ": a sweep takes a list, or a range such as { from = 1, to = 9, step = 2 }");
  std::vector<Choice> choices;
  for (Node value : sweep.kind == Node::kList ? sweep.items : values_in_range(sweep)) {
    value.key = sweep.key;
    choices.push_back({{value}, {{sweep.key, value.joined()}}});
  }
  if (choices.empty()) sweep.fail(sweep.key + ": a sweep needs at least one value");
  return choices;
}

std::vector<Choice> choices_in_cases(const Node& cases) {
  if (cases.kind != Node::kList || cases.items.empty())
    cases.fail("cases: expected a list of tables");
  std::vector<Choice> choices;
  for (const Node& one : cases.items) {
    Choice& choice = choices.emplace_back(Choice{flattened(one), {}});
    std::erase_if(choice.values, [](const Node& value) { return value.key == "name"; });
    for (const Node& value : choice.values) choice.settings.emplace_back(value.key, value.joined());
    if (const Node* name = one.find("name")) choice.settings = {{"case", name->joined()}};
  }
  return choices;
}

Variant with(Variant variant, const Choice& choice) {
  Settings settings = choice.settings;
  for (const Node& value : choice.values) {
    const auto old = std::ranges::find(variant.table.items, value.key, &Node::key);
    if (old == variant.table.items.end()) {
      variant.table.items.push_back(value);
    } else if (!old->is_override) {
      *old = value;
    } else {
      std::erase_if(settings, [&](const auto& setting) { return setting.first == value.key; });
    }
  }
  variant.settings.insert(variant.settings.end(), settings.begin(), settings.end());
  return variant;
}

}  // namespace

std::vector<Variant> variants_of(const Node& table) {
  Node plain = table;
  std::erase_if(plain.items,
                [](const Node& item) { return item.key == "sweep" || item.key == "cases"; });
  plain.items = flattened(plain);

  std::vector<std::vector<Choice>> axes;
  if (const Node* cases = table.find("cases")) axes.push_back(choices_in_cases(*cases));
  if (const Node* sweeps = table.find("sweep")) {
    for (const Node& sweep : flattened(*sweeps)) {
      // An override of a swept key pins it.
      const Node* fixed = plain.find(sweep.key);
      if (fixed == nullptr || !fixed->is_override) axes.push_back(choices_in_sweep(sweep));
    }
  }
  std::vector<Variant> variants{{plain, {}}};
  for (const std::vector<Choice>& axis : axes) {
    if (variants.size() * axis.size() > kMostVariants)
      table.fail(fmt::format("a table has at most {} variants", kMostVariants));
    std::vector<Variant> longer;
    for (const Variant& variant : variants) {
      for (const Choice& choice : axis) longer.push_back(with(variant, choice));
    }
    variants = std::move(longer);
  }
  return variants;
}

std::string label_of(const Settings& settings) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : settings) {
    const std::string name = key.substr(key.rfind('.') + 1);
    if (key == "case") {
      parts.push_back(value);
    } else if (value == "true") {
      parts.push_back(name);
    } else if (value == "false") {
      if (std::ranges::all_of(settings, [](const auto& one) { return one.second == "false"; }))
        parts.push_back("no-" + name);
    } else {
      const bool is_word = value.find_first_not_of("0123456789.,+-e%/") != std::string::npos;
      parts.push_back(is_word ? value : fmt::format("{}={}", name, value));
    }
  }
  return fmt::format("{}", fmt::join(parts, " "));
}

}  // namespace shapedex::jobs
